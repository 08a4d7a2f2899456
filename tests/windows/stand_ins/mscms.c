/* Wine 8 crashes when Qt asks for the screen's colour profile. Here there is none. */
#define ABSENT(name) __declspec(dllexport) void *name(void) { return 0; }

ABSENT(OpenColorProfileW) ABSENT(CloseColorProfile) ABSENT(GetColorProfileFromHandle) ABSENT(WcsCreateIccProfile)
