/* nnbuilder.exe and nnbuilder-window.exe. Python runs inside this process, so Windows shows the app's name and icon. */
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

#define LONGEST_PATH 32768

typedef int (*PythonMain)(int, wchar_t **);

int wmain(int count, wchar_t **words) {
    static wchar_t path[LONGEST_PATH + 32];
    GetModuleFileNameW(NULL, path, LONGEST_PATH);
    wcscpy(wcsrchr(path, L'\\'), L"\\nnbuilder-runtime");
    SetDllDirectoryW(path);
    HMODULE python = LoadLibraryW(wcscat(path, L"\\" PYTHON_LIBRARY ".dll"));
    PythonMain run = python ? (PythonMain)(void *)GetProcAddress(python, "Py_Main") : NULL;
    if (!run) {
        const char *advice = "Some of nnbuilder's files are missing. Install it again.\n";
        if (GetStdHandle(STD_ERROR_HANDLE))
            fputs(advice, stderr);
        else
            MessageBoxA(NULL, advice, "nnbuilder", MB_ICONERROR);
        return 2;
    }
    wchar_t **line = calloc(count + 3, sizeof *line);
    line[0] = words[0];
    line[1] = L"-m";
    line[2] = L"nnbuilder";
    memcpy(line + 3, words + 1, (count - 1) * sizeof *line);
    return run(count + 2, line);
}
