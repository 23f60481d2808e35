! lanework for Fortran 2018. Compile this file with your program. lanework.h describes each call.
!
! A handle is a type(c_ptr). Arrays are passed as they are, and so is a struct. An argument that C lets be NULL is optional.
! A string ends with c_null_char.
module lanework
    use, intrinsic :: iso_c_binding
    implicit none

    integer(c_int32_t), parameter :: LANEWORK_OK = 0
    integer(c_int32_t), parameter :: LANEWORK_INVALID_ARGUMENT = 1
    integer(c_int32_t), parameter :: LANEWORK_NO_ADAPTER = 2
    integer(c_int32_t), parameter :: LANEWORK_OUT_OF_MEMORY = 3
    integer(c_int32_t), parameter :: LANEWORK_LIMIT = 4
    integer(c_int32_t), parameter :: LANEWORK_SINGULAR = 5
    integer(c_int32_t), parameter :: LANEWORK_NOT_CONVERGED = 6
    integer(c_int32_t), parameter :: LANEWORK_NON_FINITE = 7
    integer(c_int32_t), parameter :: LANEWORK_CANCELLED = 8
    integer(c_int32_t), parameter :: LANEWORK_DEVICE_FAILED = 9
    integer(c_int32_t), parameter :: LANEWORK_INTERNAL = 10

    integer(c_int32_t), parameter :: LANEWORK_F32 = 1
    integer(c_int32_t), parameter :: LANEWORK_F64 = 2
    integer(c_int32_t), parameter :: LANEWORK_COMPLEX_F32 = 3
    integer(c_int32_t), parameter :: LANEWORK_COMPLEX_F64 = 4
    integer(c_int32_t), parameter :: LANEWORK_I32 = 5
    integer(c_int32_t), parameter :: LANEWORK_I64 = 6
    integer(c_int32_t), parameter :: LANEWORK_U32 = 7
    integer(c_int32_t), parameter :: LANEWORK_U64 = 8

    integer(c_int32_t), parameter :: LANEWORK_SUM = 1
    integer(c_int32_t), parameter :: LANEWORK_PRODUCT = 2
    integer(c_int32_t), parameter :: LANEWORK_MIN = 3
    integer(c_int32_t), parameter :: LANEWORK_MAX = 4

    type, bind(c) :: lanework_csr
        integer(c_int64_t) :: rows
        integer(c_int64_t) :: columns
        integer(c_int32_t) :: value_type = LANEWORK_F64
        integer(c_int32_t) :: index_type = LANEWORK_I32
        integer(c_int32_t) :: index_base = 1
        type(c_ptr) :: row_offsets
        type(c_ptr) :: column_indices
        type(c_ptr) :: values
    end type

    ! Set its size to c_sizeof(options).
    type, bind(c) :: lanework_solver_options
        integer(c_size_t) :: size = 0
        type(c_ptr) :: method = c_null_ptr
        type(c_ptr) :: preconditioner = c_null_ptr
        real(c_double) :: tolerance = 0
        real(c_double) :: absolute_tolerance = 0
        integer(c_int64_t) :: max_iterations = 0
        type(c_funptr) :: progress = c_null_funptr
        type(c_ptr) :: context = c_null_ptr
    end type

    type, bind(c) :: lanework_report
        integer(c_int64_t) :: iterations
        real(c_double) :: relative_residual
        character(kind=c_char) :: method(32)
        character(kind=c_char) :: preconditioner(32)
    end type

    interface
        type(c_ptr) function lanework_version() bind(c)
            import
        end function

        type(c_ptr) function lanework_error_message() bind(c)
            import
        end function

        integer(c_int32_t) function lanework_device_open(adapter, device) bind(c)
            import
            character(kind=c_char), intent(in), optional :: adapter(*)
            type(c_ptr), intent(out) :: device
        end function

        type(c_ptr) function lanework_device_name(device) bind(c)
            import
            type(c_ptr), value :: device
        end function

        subroutine lanework_device_close(device) bind(c)
            import
            type(c_ptr), value :: device
        end subroutine

        integer(c_int32_t) function lanework_solver_create(device, matrix, options, solver) bind(c)
            import
            type(c_ptr), value :: device
            type(lanework_csr), intent(in) :: matrix
            type(lanework_solver_options), intent(in), optional :: options
            type(c_ptr), intent(out) :: solver
        end function

        integer(c_int32_t) function lanework_solver_analyse(solver) bind(c)
            import
            type(c_ptr), value :: solver
        end function

        integer(c_int32_t) function lanework_solver_update(solver, values) bind(c)
            import
            type(c_ptr), value :: solver
            type(*), intent(in) :: values(*)
        end function

        integer(c_int32_t) function lanework_solver_solve(solver, count, b, guess, x, report) bind(c)
            import
            type(c_ptr), value :: solver
            integer(c_int64_t), value :: count
            type(*), intent(in) :: b(*)
            type(*), intent(in), optional :: guess(*)
            type(*), intent(inout) :: x(*)
            type(lanework_report), intent(out), optional :: report
        end function

        subroutine lanework_solver_destroy(solver) bind(c)
            import
            type(c_ptr), value :: solver
        end subroutine

        integer(c_int32_t) function lanework_band_factor( &
                device, value_type, rows, lower, upper, values, leading, band) bind(c)
            import
            type(c_ptr), value :: device
            integer(c_int32_t), value :: value_type
            integer(c_int64_t), value :: rows, lower, upper, leading
            type(*), intent(in) :: values(*)
            type(c_ptr), intent(out) :: band
        end function

        integer(c_int32_t) function lanework_band_update(band, values) bind(c)
            import
            type(c_ptr), value :: band
            type(*), intent(in) :: values(*)
        end function

        integer(c_int32_t) function lanework_band_solve(band, trans, count, b, x) bind(c)
            import
            type(c_ptr), value :: band
            character(kind=c_char), value :: trans
            integer(c_int64_t), value :: count
            type(*), intent(in) :: b(*)
            type(*), intent(inout) :: x(*)
        end function

        subroutine lanework_band_destroy(band) bind(c)
            import
            type(c_ptr), value :: band
        end subroutine

        integer(c_int32_t) function lanework_tridiagonal_solve( &
                device, value_type, rows, systems, lower, diagonal, upper, b, x) bind(c)
            import
            type(c_ptr), value :: device
            integer(c_int32_t), value :: value_type
            integer(c_int64_t), value :: rows, systems
            type(*), intent(in) :: lower(*), diagonal(*), upper(*), b(*)
            type(*), intent(inout) :: x(*)
        end function

        integer(c_int32_t) function lanework_sort(device, key_type, length, keys, descending) bind(c)
            import
            type(c_ptr), value :: device
            integer(c_int32_t), value :: key_type, descending
            integer(c_int64_t), value :: length
            type(*), intent(inout) :: keys(*)
        end function

        integer(c_int32_t) function lanework_sort_pairs( &
                device, key_type, length, keys, value_bytes, values, descending) bind(c)
            import
            type(c_ptr), value :: device
            integer(c_int32_t), value :: key_type, value_bytes, descending
            integer(c_int64_t), value :: length
            type(*), intent(inout) :: keys(*), values(*)
        end function

        integer(c_int32_t) function lanework_scan( &
                device, element_type, operation, exclusive, length, input, output) bind(c)
            import
            type(c_ptr), value :: device
            integer(c_int32_t), value :: element_type, operation, exclusive
            integer(c_int64_t), value :: length
            type(*), intent(in) :: input(*)
            type(*), intent(inout) :: output(*)
        end function

        integer(c_int32_t) function lanework_gf2_multiply(device, rows, inner, columns, a, b, c) bind(c)
            import
            type(c_ptr), value :: device
            integer(c_int64_t), value :: rows, inner, columns
            integer(c_int32_t), intent(in) :: a(*), b(*)
            integer(c_int32_t), intent(out) :: c(*)
        end function

        integer(c_int32_t) function lanework_gf2_rank(device, rows, columns, a, rank) bind(c)
            import
            type(c_ptr), value :: device
            integer(c_int64_t), value :: rows, columns
            integer(c_int32_t), intent(in) :: a(*)
            integer(c_int64_t), intent(out) :: rank
        end function
    end interface

contains

    ! A string that the library has returned, as Fortran's.
    function lanework_text(address) result(text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable :: text
        character(kind=c_char), pointer :: letters(:)
        interface
            integer(c_size_t) function strlen(text) bind(c)
                import :: c_ptr, c_size_t
                type(c_ptr), value :: text
            end function
        end interface

        call c_f_pointer(address, letters, [strlen(address)])
        text = transfer(letters, repeat(" ", size(letters)))
    end function

    ! Stops the program with the library's message, unless the call has succeeded.
    subroutine lanework_check(status)
        integer(c_int32_t), intent(in) :: status
        character(:), allocatable :: message

        if (status == LANEWORK_OK) return
        message = lanework_text(lanework_error_message())
        error stop message
    end subroutine
end module
