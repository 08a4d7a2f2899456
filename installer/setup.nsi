; The setup program. build.py defines VERSION, APP (the folder to install), PICTURES and OUT.
Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\nnbuilder"
!define CLASSES "Software\Classes"
!define PROJECT "nnbuilder.Project"
!define WINDOW "$INSTDIR\nnbuilder-window.exe"
!define PYTHON "$INSTDIR\nnbuilder-runtime\pythonw.exe"
!define UNINSTALLER "$INSTDIR\Uninstall nnbuilder.exe"

Name "nnbuilder ${VERSION}"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\nnbuilder"
InstallDirRegKey HKCU "${LISTING}" InstallLocation
BrandingText " "
ShowInstDetails nevershow

!define MUI_ICON "${PICTURES}/nnbuilder.ico"
!define MUI_UNICON "${PICTURES}/nnbuilder.ico"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${PICTURES}/side.bmp"
!define MUI_WELCOMEPAGE_TITLE "Install nnbuilder ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "Drag a neural network together, train it on your own table, and see why it works.$\n$\n\
  It is installed for you alone, and needs neither an administrator nor Python. An earlier version is replaced; \
  your projects and settings stay."
!define MUI_FINISHPAGE_TITLE "nnbuilder is installed"
!define MUI_FINISHPAGE_TEXT "It is in the Start menu, and a double-click opens its .nnb projects.$\n$\n\
  The nnbuilder command works in any terminal that you open from now on."
!define MUI_FINISHPAGE_TEXT_LARGE
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_FINISHPAGE_RUN_TEXT "Open nnbuilder"
!define MUI_FINISHPAGE_RUN_FUNCTION OpenWindow
!define MUI_UNCONFIRMPAGE_TEXT_TOP "nnbuilder will be removed. Your projects, tables and settings stay."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows does not let a running program's file be opened for writing.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "nnbuilder is running. Save your work and close it." \
      /SD IDCANCEL IDRETRY`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

; Only what the installer itself put there, as the user may have saved files beside it.
!macro RemoveProgram
  RMDir /r "$INSTDIR\nnbuilder-runtime"
  RMDir /r "$INSTDIR\nnbuilder-licences"
  Delete "$INSTDIR\nnbuilder.exe"
  Delete "${WINDOW}"
!macroend

!macro ChangePath VERB
  ExecWait '"${PYTHON}" "$INSTDIR\nnbuilder-runtime\user_path.py" ${VERB} "$INSTDIR"'
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

!macro AnnounceFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function .onInit
  ${IfNot} ${AtLeastBuild} 17763
    MessageBox MB_ICONSTOP "nnbuilder needs Windows 10, version 1809, or later." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Function OpenWindow
  SetOutPath "$DOCUMENTS"
  Exec '"${WINDOW}"'
FunctionEnd

Section
  !insertmacro WaitUntilClosed "${WINDOW}"
  !insertmacro WaitUntilClosed "$INSTDIR\nnbuilder.exe"
  SetDetailsPrint textonly
  DetailPrint "Copying files"
  SetDetailsPrint none
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${APP}/*"
  WriteUninstaller "${UNINSTALLER}"

  WriteRegStr HKCU "${LISTING}" DisplayName "nnbuilder"
  WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTING}" DisplayIcon "${WINDOW}"
  WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${LISTING}" UninstallString '"${UNINSTALLER}"'
  WriteRegStr HKCU "${LISTING}" QuietUninstallString '"${UNINSTALLER}" /S'
  WriteRegDWORD HKCU "${LISTING}" NoModify 1
  WriteRegDWORD HKCU "${LISTING}" NoRepair 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${LISTING}" EstimatedSize $0

  WriteRegStr HKCU "${CLASSES}\.nnb" "" "${PROJECT}"
  WriteRegStr HKCU "${CLASSES}\${PROJECT}" "" "nnbuilder project"
  WriteRegStr HKCU "${CLASSES}\${PROJECT}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "${CLASSES}\${PROJECT}\shell\open\command" "" '"${WINDOW}" "%1"'
  !insertmacro AnnounceFileTypes
  !insertmacro ChangePath add

  SetOutPath "$DOCUMENTS"  ; The shortcut starts there, and so does the first file dialog.
  CreateShortcut "$SMPROGRAMS\nnbuilder.lnk" "${WINDOW}"

  ; Importing compiles just the modules that are used, which the first start would otherwise wait for.
  SetDetailsPrint textonly
  DetailPrint "Preparing the first start"
  SetDetailsPrint none
  ExecWait '"${PYTHON}" -c "import nnbuilder.ui.shell.application, nnbuilder.cli.training, pandas, scipy.stats"'
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed "${WINDOW}"
  !insertmacro WaitUntilClosed "$INSTDIR\nnbuilder.exe"
  !insertmacro ChangePath remove
  Delete "$SMPROGRAMS\nnbuilder.lnk"
  ReadRegStr $0 HKCU "${CLASSES}\.nnb" ""
  ${If} $0 == "${PROJECT}"
    DeleteRegKey HKCU "${CLASSES}\.nnb"
  ${EndIf}
  DeleteRegKey HKCU "${CLASSES}\${PROJECT}"
  !insertmacro AnnounceFileTypes
  !insertmacro RemoveProgram
  Delete "${UNINSTALLER}"
  RMDir "$INSTDIR"
  DeleteRegKey HKCU "${LISTING}"
SectionEnd
