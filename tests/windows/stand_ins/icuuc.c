/* Qt links to these for old text encodings, which the app leaves to Python. */
#define ABSENT(name) __declspec(dllexport) void *name(void) { return 0; }

ABSENT(UCNV_FROM_U_CALLBACK_SUBSTITUTE) ABSENT(UCNV_TO_U_CALLBACK_SUBSTITUTE)
ABSENT(ucnv_open) ABSENT(ucnv_close) ABSENT(ucnv_reset) ABSENT(ucnv_getMaxCharSize)
ABSENT(ucnv_getName) ABSENT(ucnv_getStandardName) ABSENT(ucnv_getAvailableName) ABSENT(ucnv_countAvailable)
ABSENT(ucnv_toUnicode) ABSENT(ucnv_toUCountPending) ABSENT(ucnv_cbToUWriteUChars)
ABSENT(ucnv_fromUnicode) ABSENT(ucnv_fromUCountPending) ABSENT(ucnv_cbFromUWriteUChars)
ABSENT(ucnv_getToUCallBack) ABSENT(ucnv_setToUCallBack) ABSENT(ucnv_getFromUCallBack) ABSENT(ucnv_setFromUCallBack)
