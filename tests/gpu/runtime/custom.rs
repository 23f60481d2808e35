use lanework::primitives::{Merge, Wgsl, reduce};
use lanework::{Complex, CustomKernel, Error, Feature, Gpu, Limit, Scalar, internals};

use crate::support::{Random, gpu, open};

const SHIFT: &str =
    "#param by: T\n#read x: T\n#write y: T\nfn run(i: u32) { y_set(i, t_add(x_at(i - 1u), params.by)); }";

/// Each invocation applies every function to its two operands.
const EVERY_FUNCTION: &str = "
    #read x: T
    #write y: T
    #write z: Real
    fn run(i: u32) {
        let a = x_at(2u * i);
        let b = x_at(2u * i + 1u);
        let p = t_re(a);
        let q = t_re(b);
        let numbers = array(
            t_add(a, t_one()), t_sub(a, b), t_mul(a, b), t_div(a, b), t_fma(a, b, a), t_neg(t_conj(a)), t_scale(q, a),
            t_from_parts(q, t_im(a)), t_select(a, b, real_less(p, q)), t_select(t_zero(), b, t_is_finite(a) && !t_is_zero(a)),
        );
        let reals = array(
            real_sqrt(real_abs(p)), real_min(p, q), real_max(p, q), real_from_i32(-16777215 + i32(i)),
            real_from_f32(real_to_f32(p)), real_select(real_zero(), real_one(), real_equal(p, p)),
        );
        for (var k = 0u; k < 10u; k++) { y_set(10u * i + k, numbers[k]); }
        for (var k = 0u; k < 6u; k++) { z_set(6u * i + k, reals[k]); }
    }";

fn check_every_function<T: Scalar>(gpu: &Gpu, tolerance: f64) {
    let operands = Random(3).scalars::<T>(40);
    let (mut y, mut z, mut rec) = (gpu.zeros::<T>(200).unwrap(), gpu.zeros::<T::Real>(120).unwrap(), gpu.record());
    let (kernel, x) = (CustomKernel::<T>::new(gpu, EVERY_FUNCTION).unwrap(), gpu.upload(&operands).unwrap());
    kernel.launch(&mut rec).read("x", &x).write("y", &mut y).write("z", &mut z).invocations(20).unwrap();
    rec.submit().unwrap();
    let (y, z) = (y.to_vec().unwrap(), z.to_vec().unwrap());
    for (i, pair) in operands.chunks(2).enumerate() {
        let (a, b) = (pair[0].to_complex(), pair[1].to_complex());
        let (p, q) = (a.re, b.re);
        let (joined, chosen) = (Complex::new(q, a.im), if p < q { b } else { a });
        let numbers = [a + 1.0, a - b, a * b, a / b, a * b + a, -a.conj(), q * a, joined, chosen, b];
        let reals = [p.abs().sqrt(), p.min(q), p.max(q), i as f64 - 16_777_215.0, f64::from(p as f32), 1.0];
        let found =
            y[10 * i..][..10].iter().map(|it| it.to_complex()).chain(z[6 * i..][..6].iter().map(|it| it.to_complex()));
        for (function, (found, expected)) in found.zip(numbers.into_iter().chain(reals.map(Complex::from))).enumerate()
        {
            assert!(
                (found - expected).norm() <= tolerance * expected.norm().max(1.0),
                "{function}: {found}, {expected}"
            );
        }
    }
}

#[test]
fn one_text_computes_in_single_precision() {
    check_every_function::<f32>(gpu(), 1e-6);
    check_every_function::<Complex<f32>>(gpu(), 1e-6);
}

#[test]
fn one_text_computes_in_double_precision_with_or_without_the_hardware() {
    for gpu in [gpu(), &open(Gpu::builder().without(Feature::F64))] {
        check_every_function::<f64>(gpu, 1e-15);
        check_every_function::<Complex<f64>>(gpu, 1e-15);
    }
}

#[test]
fn accesses_past_a_view_read_zero_and_write_nothing() {
    let kernel = CustomKernel::<f32>::new(gpu(), SHIFT).unwrap();
    let (x, mut y) = (gpu().upload(&[9.0f32, 1.0, 2.0, 9.0]).unwrap(), gpu().upload(&[7.0f32; 7]).unwrap());
    let mut rec = gpu().record();
    let launch = kernel.launch(&mut rec).param("by", 0.5f32).read("x", x.slice(1..3).unwrap());
    launch.write("y", y.slice_mut(1..5).unwrap()).invocations(300).unwrap();
    rec.submit().unwrap();
    assert_eq!(y.to_vec().unwrap(), [7.0, 0.5, 1.5, 2.5, 0.5, 7.0, 7.0]);
}

#[test]
fn arrays_may_be_longer_than_a_binding_and_the_device_keeps_nothing_of_a_kernel() {
    let gpu = open(Gpu::builder().limit(Limit::BindingBytes, 4096));
    let values = Vec::from_iter((0..2500).map(|value| value as f32));
    let (x, mut y) = (gpu.upload(&values).unwrap(), gpu.zeros::<f32>(2500).unwrap());
    gpu.wait().unwrap();
    let programs = internals::program_count(&gpu);
    let (kernel, mut rec) = (CustomKernel::<f32>::new(&gpu, &String::from(SHIFT)).unwrap(), gpu.record());
    kernel.launch(&mut rec).param("by", 1f32).read("x", &x).write("y", &mut y).invocations(2500).unwrap();
    drop(kernel);
    rec.submit().unwrap();
    assert_eq!(y.to_vec().unwrap()[1..], values[1..]);
    assert_eq!(internals::program_count(&gpu), programs);
}

#[test]
fn comments_line_ends_and_the_users_own_names_change_nothing() {
    let text = "\u{feff}/* #read not: this\r\n see https://example.org /* nested */ */\r\n  #write\ty : u32; // out\r\n\
        struct Params { main: u32 }\r\nconst WORKGROUP = 5u;\r\nalias Whole = u32;\r\n\
        @must_use fn fwidth(a: Whole) -> Whole { var sum = a + WORKGROUP; return sum; }\r\n\
        fn wide_add(a: Whole) -> Params { return Params(fwidth(a)); }\r\n\
        fn run(group: u32) { y_set(group, wide_add(group).main); } // $cost";
    let (kernel, mut y) = (CustomKernel::<f64>::new(gpu(), text).unwrap(), gpu().zeros::<u32>(3).unwrap());
    let mut rec = gpu().record();
    kernel.launch(&mut rec).write("y", &mut y).steps(10).invocations(2).unwrap();
    rec.submit().unwrap();
    assert_eq!(y.to_vec().unwrap(), [5, 6, 0]);
}

#[test]
fn the_most_arrays_and_parameters_fit() {
    let arrays = String::from_iter((0..7).map(|number| format!("#write y{number}: T\n")));
    for parameters in [["T"; 4].as_slice(), &["u32"; 32], &["T", "f32", "Real", "T", "i32"]] {
        let lines = parameters.iter().enumerate().map(|(number, name)| format!("#param p{number}: {name}\n"));
        let text = format!("{arrays}{}fn run(i: u32) {{}}", String::from_iter(lines));
        CustomKernel::<Complex<f64>>::new(gpu(), &text).unwrap();
    }
}

#[test]
fn a_mistake_in_the_text_is_an_error_with_its_line() {
    let in_run = |statement: &str| format!("#write y: T\n\nfn run(i: u32) {{\n    {statement}\n}}");
    let many = |line: &str, count| String::from_iter((0..count).map(|number| line.replace('?', &number.to_string())));
    let texts = [
        in_run("y_set(i, y_at(i) + y_at(i));"),
        in_run("y_set(i, 1.0);"),
        in_run("y_set(i, x_at(i));"),
        in_run("y_set(i, t_from_bits(vec4u()));"),
        in_run("let a = params.h;"),
        in_run("let a = 1 let b = 2;"),
        in_run("workgroupBarrier();"),
        in_run("let a = subgroupAdd(i);"),
        in_run("let a = f64(i);"),
        in_run("if i > 0u {"),
        in_run("let a = y_at(i); let b = y_at(i);\n    y_set(i, a * b);"),
        in_run("if y_at(i) < t_zero() {}"),
        in_run("y_set(i, 2.0 * y_at(i));"),
        in_run("y_set(i, T(1.0));"),
        in_run("var a = 1;\n    y_set(i, y_at(a));"),
        in_run("let a = 1i;\n    y_set(a, t_one());"),
        in_run("y_set(i);"),
        in_run("let a = i + 1u;\n    while a {}"),
        in_run("return i + 1u;"),
        in_run("y_set(i, y_at(i - 1.0));"),
        in_run("for (var k = 0; k < i; k++) {}"),
        in_run("discard;"),
        in_run("let slope = dpdxFine(1.0);"),
        in_run("/* /* */"),
        "fn run(i: u32) {}\nfn half(i: u32) -> u32 { if i > 0u { return i / 2u; } }".into(),
        "\n@compute @workgroup_size(64)\nfn run(i: u32) {}".into(),
        "fn run(i: u32) {}\n@ group(0) @binding(1) var<storage> z: u32;".into(),
        "fn run(i: u32) {}\noverride width = 1u;".into(),
        "\nstruct Real { a: f32 }".into(),
        "\nconst params = 1u;".into(),
        "#param T: T".into(),
        "#write y: T\n#read user_y: T".into(),
        "fn t_add() {}\nfn run(i: u32) {}".into(),
        "\n#use lib/counting".into(),
        "#read x".into(),
        "#read x: f64".into(),
        "#param loop: u32".into(),
        "#read x: T\n#write x: T".into(),
        "#param groups: u32".into(),
        many("#read x?: T\n", 9),
        many("#param p?: Real\n", 5),
        "var<workgroup> sum: u32;\nfn run(i: u32) {}".into(),
        "fn run(group: u32, lane: u32) {}".into(),
        String::new(),
    ];
    let errors = texts.map(|text| CustomKernel::<f64>::new(gpu(), &text).unwrap_err());
    assert!(errors.iter().all(|error| matches!(error, Error::Shader { .. })));
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}

#[test]
fn a_value_of_the_wrong_type_is_a_mistake_where_it_is_used() {
    let uses = [
        "y_set(signed, number);",
        "y_set(i, i);",
        "y_set(i, t_add(number, single));",
        "total = signed;",
        "total += signed;",
        "let sum = i + signed;",
        "let sum = i + single;",
        "let sum = number + number;",
        "let product = number * single;",
        "let is_less = i < signed;",
        "let copy: u32 = signed;",
        "let larger = max(i, signed);",
        "let root = sqrt(i);",
        "let chosen = select(i, signed, true);",
        "let pair = vec2u(i, single);",
        "let list = array(i, signed);",
        "let part = vec2u()[single];",
        "let part = i.x;",
        "let negated = -number;",
        "let converted = f32(number);",
        "switch single { default {} }",
    ];
    let misplaced = uses.iter().filter_map(|statement| {
        let text = format!(
            "#write y: T
            fn run(i: u32) {{
                let signed = i32(i); let single = f32(i); let number = y_at(i); var total = 0u;
                {statement}
            }}"
        );
        let error = CustomKernel::<f64>::new(gpu(), &text).unwrap_err().to_string();
        (!error.starts_with("your kernel, line 4: ")).then(|| format!("{statement} {error}"))
    });
    assert_eq!(Vec::from_iter(misplaced), [""; 0]);
}

#[test]
fn a_mistake_in_a_launch_names_the_argument() {
    let kernel = CustomKernel::<f32>::new(gpu(), SHIFT).unwrap();
    let (x, mut y, mut rec) = (gpu().zeros::<f32>(4).unwrap(), gpu().zeros::<f32>(4).unwrap(), gpu().record());
    let errors = [
        kernel.launch(&mut rec).read("x", &x).write("y", &mut y).invocations(4),
        kernel.launch(&mut rec).param("by", 1f64).invocations(4),
        kernel.launch(&mut rec).param("by", 1f32).read("y", &x).invocations(4),
        kernel.launch(&mut rec).invocations(u32::MAX as usize),
        kernel.launch(&mut open(Gpu::builder()).record()).invocations(4),
    ];
    insta::assert_snapshot!(errors.map(|outcome| outcome.unwrap_err().to_string()).join("\n"));
}

/// Mesa 22.3 ends an invocation's loops after 65,535 turns.
#[test]
fn a_long_loop_of_a_kernel_or_an_operator_gives_its_result_or_an_error() {
    const SCRAMBLE: &str = "fn scramble(turns: u32) -> u32 {
        var x = 1u;
        for (var k = 0u; k < turns; k++) { x = (x ^ (x >> 7u)) * 747796405u + k; }
        return x;
    }
    fn combine(a: u32, b: u32) -> u32 { return select(a, b, scramble(b) > scramble(a)); }
    fn identity() -> u32 { return 0u; }
    fn less(a: u32, b: u32) -> bool { return scramble(a) < scramble(b); }";
    let scramble = |turns: u32| (0..turns).fold(1u32, |x, k| (x ^ (x >> 7)).wrapping_mul(747_796_405).wrapping_add(k));
    let check = |outcome: lanework::Result<Vec<u32>>, turns: u32, expected: u32| match outcome {
        Ok(result) => assert_eq!(result, [expected], "{turns} turns"),
        Err(error) => {
            assert!(turns > 65_000 && error.to_string().contains("ended a loop of your WGSL early"), "{error}")
        }
    };
    for turns in [20, 100_000] {
        let gpu = open(Gpu::builder());
        let text = format!("#write y: u32\n{SCRAMBLE}\nfn run(i: u32) {{ y_set(i, scramble(y_at(i))); }}");
        let kernel = CustomKernel::<f32>::new(&gpu, &text).unwrap();
        let (mut y, mut rec) = (gpu.upload(&[turns]).unwrap(), gpu.record());
        kernel.launch(&mut rec).write("y", &mut y).invocations(1).unwrap();
        rec.submit().unwrap();
        check(y.to_vec(), turns, scramble(turns));
        let is_cut = y.to_vec().is_err();

        let gpu = open(Gpu::builder());
        let (x, mut y, mut rec) = (gpu.upload(&[turns, 3]).unwrap(), gpu.zeros(1).unwrap(), gpu.record());
        reduce(&mut rec, &x, &mut y, Wgsl::new(SCRAMBLE)).unwrap();
        rec.submit().unwrap();
        check(y.to_vec(), turns, if scramble(turns) > scramble(3) { turns } else { 3 });

        // Of all kernels with a user's WGSL, this has the most arrays. Only the second tile compares the slow key.
        let gpu = open(Gpu::builder().limit(Limit::StorageBindings, 8));
        let keys = [[vec![0; 1999], vec![turns]].concat(), vec![0, 0]].map(|keys| gpu.upload(&keys).unwrap());
        let values = [vec![1u32; 2000], vec![2, 3]].map(|values| gpu.upload(&values).unwrap());
        let (mut merged, mut moved, mut rec) = (gpu.zeros(2002).unwrap(), gpu.zeros(2002).unwrap(), gpu.record());
        let merge = Merge::by(Wgsl::new(SCRAMBLE));
        merge.pairs(&mut rec, (&keys[0], &values[0]), (&keys[1], &values[1]), (&mut merged, &mut moved)).unwrap();
        rec.submit().unwrap();
        check(moved.slice(2001..).unwrap().to_vec(), turns, 1);
        assert_eq!(moved.to_vec().is_err(), is_cut);
    }
}

#[test]
fn no_name_of_the_users_captures_another() {
    let text = "
        #write y: u32
        struct Pair { scale: u32, user_scale: u32 }
        const scale = 5u;
        fn add(user_scale: u32) -> u32 { const max = 1000u; return scale + user_scale + max; }
        fn run(i: u32) {
            let pair = Pair(20u, 10000u);
            y_set(i, add(100u) + pair.user_scale + max(0u, pair.
                scale));
        }";
    let (kernel, mut y, mut rec) =
        (CustomKernel::<f32>::new(gpu(), text).unwrap(), gpu().zeros::<u32>(1).unwrap(), gpu().record());
    kernel.launch(&mut rec).write("y", &mut y).invocations(1).unwrap();
    rec.submit().unwrap();
    assert_eq!(y.to_vec().unwrap(), [11_125]);
}
