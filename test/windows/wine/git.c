// git.exe for Wine, where no Windows git is to be had. It has git.sh run Linux's git, and passes on the streams.
#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static char *utf8(const WCHAR *text) {
  int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
  char *bytes = malloc(size);
  WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, size, NULL, NULL);
  return bytes;
}

static void copy(FILE *from, FILE *to) {
  char bytes[65536];
  for (size_t count; (count = fread(bytes, 1, sizeof bytes, from)) > 0;) fwrite(bytes, 1, count, to);
  fclose(from);
  fclose(to);
}

int wmain(int count, WCHAR **words, WCHAR **variables) {
  char *(*linuxPathOf)(const WCHAR *) = (void *)GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name");
  int(WINAPI * runInLinux)(char **, int) = (void *)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
  static char *command[65536];
  WCHAR streams[3][MAX_PATH];
  int at = 0;

  command[at++] = "/bin/bash";
  command[at++] = linuxPathOf(L"C:\\node\\git.sh");
  command[at++] = linuxPathOf(_wgetcwd(NULL, 0));
  for (int stream = 0; stream < 3; stream++) {
    _setmode(stream, _O_BINARY);
    GetTempFileNameW(L"C:\\windows\\temp", L"git", 0, streams[stream]);
    command[at++] = linuxPathOf(streams[stream]);
  }
  for (; *variables; variables++)
    if (!wcsncmp(*variables, L"GIT_", 4)) command[at++] = utf8(*variables);
  command[at++] = "git";
  for (int word = 1; word < count; word++) command[at++] = utf8(words[word]);

  copy(stdin, _wfopen(streams[0], L"wb"));
  int status = runInLinux(command, TRUE);
  copy(_wfopen(streams[1], L"rb"), stdout);
  copy(_wfopen(streams[2], L"rb"), stderr);
  for (int stream = 0; stream < 3; stream++) DeleteFileW(streams[stream]);
  return status;
}
