/* The first device of a process loads the drivers for good. This opens one before main, unseen by the leak checker, so
 * that it needs no suppressions and sees all of every later one. */
#include <lanework.h>
#include <sanitizer/lsan_interface.h>

__attribute__((constructor)) static void load_the_drivers(void) {
    lanework_device *device;
    __lsan_disable();
    lanework_device_open(NULL, &device);
    lanework_device_close(device);
    __lsan_enable();
}
