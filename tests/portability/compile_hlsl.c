// Compiles HLSL files with FXC or DXC, as wgpu-hal calls them. Their libraries must be beside this program.
//
// Usage: compile_hlsl.exe fxc|dxc FILE...
// Each file gets a report, FILE.fxc or FILE.dxc. Its first line is `accepted` or `refused`, and the seconds of CPU time.
// The errors follow, or the code that FXC made.

#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// mingw has no header for DXC. These are the parts of its interfaces that are needed, in the order of their tables.
typedef struct {
    const void *bytes;
    SIZE_T size;
    UINT encoding;
} DxcBuffer;

typedef struct DxcResult {
    const struct {
        void *query_interface, *add_ref;
        ULONG (*release)(struct DxcResult *);
        HRESULT (*get_status)(struct DxcResult *, HRESULT *);
        void *get_result;
        HRESULT (*get_errors)(struct DxcResult *, ID3DBlob **);
    } *calls;
} DxcResult;

typedef struct DxcCompiler {
    const struct {
        void *query_interface, *add_ref, *release;
        HRESULT (*compile)(struct DxcCompiler *, const DxcBuffer *, LPCWSTR *, UINT32, void *, REFIID, DxcResult **);
    } *calls;
} DxcCompiler;

static const GUID DXC_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID DXC_COMPILER_3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID DXC_RESULT = {0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

static _Noreturn void give_up(const char *what, const char *name) {
    fprintf(stderr, "cannot %s %s\n", what, name);
    exit(2);
}

static void *function_in(const char *library, const char *name) {
    HMODULE module = LoadLibraryA(library);
    void *function = module ? (void *)GetProcAddress(module, name) : NULL;
    if (!function) give_up("load", library);
    return function;
}

static HRESULT compile_with_fxc(const char *text, size_t size, ID3DBlob **details) {
    pD3DCompile compile = function_in("d3dcompiler_47.dll", "D3DCompile");
    pD3DDisassemble disassemble = function_in("d3dcompiler_47.dll", "D3DDisassemble");
    ID3DBlob *code;
    HRESULT status =
        compile(text, size, "shader", NULL, NULL, "main", "cs_5_1", D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, details);
    if (FAILED(status)) return status;
    if (*details) ID3D10Blob_Release(*details);
    status = disassemble(ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code), 0, NULL, details);
    ID3D10Blob_Release(code);
    return status;
}

static HRESULT compile_with_dxc(const char *text, size_t size, ID3DBlob **errors) {
    static DxcCompiler *compiler;
    HRESULT (*create)(REFCLSID, REFIID, DxcCompiler **) = function_in("dxcompiler.dll", "DxcCreateInstance");
    if (!compiler && FAILED(create(&DXC_CLASS, &DXC_COMPILER_3, &compiler))) give_up("start", "DXC");

    LPCWSTR arguments[] = {L"-E", L"main", L"-T", L"cs_6_0", L"-HV", L"2018", L"-no-warnings", L"-Ges"};
    DxcBuffer source = {text, size, CP_UTF8};
    DxcResult *result;
    HRESULT status =
        compiler->calls->compile(compiler, &source, arguments, ARRAYSIZE(arguments), NULL, &DXC_RESULT, &result);
    if (FAILED(status)) return status;
    result->calls->get_status(result, &status);
    result->calls->get_errors(result, errors);
    result->calls->release(result);
    // wgpu takes any message from DXC for a refusal.
    return *errors && ID3D10Blob_GetBufferSize(*errors) > 1 ? E_FAIL : status;
}

static char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0) give_up("open", path);
    *size = ftell(file);
    rewind(file);
    char *text = malloc(*size);
    if (!text || fread(text, 1, *size, file) != *size) give_up("read", path);
    fclose(file);
    return text;
}

static double cpu_seconds(void) {
    FILETIME created, ended, kernel, user;
    GetProcessTimes(GetCurrentProcess(), &created, &ended, &kernel, &user);
    double low = (double)kernel.dwLowDateTime + user.dwLowDateTime;
    return (low + 0x1p32 * (kernel.dwHighDateTime + user.dwHighDateTime)) * 1e-7;
}

static void compile_file(const char *compiler, const char *path) {
    size_t size;
    char *text = read_file(path, &size), report_path[4096];
    ID3DBlob *details = NULL;
    double start = cpu_seconds();
    HRESULT status = (strcmp(compiler, "fxc") == 0 ? compile_with_fxc : compile_with_dxc)(text, size, &details);
    free(text);

    snprintf(report_path, sizeof report_path, "%s.%s", path, compiler);
    FILE *report = fopen(report_path, "wb");
    if (!report) give_up("write", report_path);
    fprintf(report, "%s %.2f\n", FAILED(status) ? "refused" : "accepted", cpu_seconds() - start);
    if (details) {
        fprintf(report, "%.*s", (int)ID3D10Blob_GetBufferSize(details), (char *)ID3D10Blob_GetBufferPointer(details));
        ID3D10Blob_Release(details);
    }
    if (fclose(report) != 0) give_up("write", report_path);
}

int main(int count, char **arguments) {
    if (count < 3) give_up("run without", "a compiler and a file");
    for (int index = 2; index < count; index++) compile_file(arguments[1], arguments[index]);
    return 0;
}
