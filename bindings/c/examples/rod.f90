! A rod that is heated evenly and held cold at its ends, as a sparse, a banded and a tridiagonal system.
!
!     gfortran "$(pkg-config --variable includedir lanework)/lanework.f90" rod.f90 $(pkg-config --libs lanework) && ./a.out
program rod
    use lanework
    implicit none

    integer, parameter :: n = 50
    integer(c_int64_t), parameter :: rows = n, one = 1
    real(c_double) :: heating(n), exact(n), found(n)
    type(c_ptr) :: device
    integer :: i

    heating = 1
    exact = [(real(i * (n + 1 - i), c_double) / 2, i = 1, n)]
    call lanework_check(lanework_device_open(device=device))
    print "(a)", lanework_text(lanework_device_name(device))

    call solve_sparse
    call compare("sparse")
    call solve_banded
    call compare("banded")
    call lanework_check(lanework_tridiagonal_solve(device, LANEWORK_F64, rows, one, -heating, 2 * heating, -heating, &
                                                   heating, found))
    call compare("tridiagonal")
    call lanework_device_close(device)

contains

    subroutine solve_sparse
        integer(c_int32_t), target :: offsets(n + 1), columns(3 * n)
        real(c_double), target :: values(3 * n)
        character(3), target :: method = "cg" // c_null_char
        type(lanework_solver_options) :: options
        type(lanework_report) :: report
        type(c_ptr) :: solver
        integer :: row, column

        offsets(1) = 1
        do row = 1, n
            offsets(row + 1) = offsets(row)
            do column = max(row - 1, 1), min(row + 1, n)
                columns(offsets(row + 1)) = column
                values(offsets(row + 1)) = merge(2.0_c_double, -1.0_c_double, column == row)
                offsets(row + 1) = offsets(row + 1) + 1
            end do
        end do
        options = lanework_solver_options(size=c_sizeof(options), method=c_loc(method), tolerance=1e-11_c_double)
        call lanework_check(lanework_solver_create(device, lanework_csr(rows, rows, row_offsets=c_loc(offsets), &
                            column_indices=c_loc(columns), values=c_loc(values)), options, solver))
        call lanework_check(lanework_solver_solve(solver, one, heating, x=found, report=report))
        print "(a, i0, a)", "CG took ", report%iterations, " iterations"
        call lanework_solver_destroy(solver)
    end subroutine

    ! LAPACK's layout has a column for each of the matrix's, with the diagonal in the middle.
    subroutine solve_banded
        real(c_double) :: columns(3, n)
        type(c_ptr) :: band

        columns = -1
        columns(2, :) = 2
        call lanework_check(lanework_band_factor(device, LANEWORK_F64, rows, one, one, columns, 3 * one, band))
        call lanework_check(lanework_band_solve(band, "N", one, heating, found))
        call lanework_band_destroy(band)
    end subroutine

    subroutine compare(name)
        character(*), intent(in) :: name

        print "(2a, es8.1)", name, ": the largest error is", maxval(abs(found - exact))
        if (.not. all(abs(found - exact) < 1e-7_c_double)) error stop "that is too large"
        found = 0
    end subroutine
end program
