// A complex number, laid out as num-complex does. Being a struct, it has no `+` to use by mistake.

struct $Complex {
    @align($align) re: $Part,
    im: $Part,
}
