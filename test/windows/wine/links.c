// Gives node.exe the links of a Windows without Developer Mode, which Wine 8 lacks: junctions work, and
// symbolic links are refused. A junction is stored as a Linux link.
//
// This is built as winmm.dll, which node.exe loads from its own folder for one function. As it loads, it
// replaces the system functions through which libuv makes, reads and removes a link.
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#include <winternl.h>
#include <winioctl.h>

enum { LINUX_RMDIR = 84, LINUX_UNLINK = 87, LINUX_SYMLINK = 88, LINUX_READLINK = 89 };
enum { BASIC_INFORMATION = 4, DISPOSITION = 13, ALL_INFORMATION = 18, DISPOSITION_EX = 64 };
enum { MOST_PATH = 4096, LINK_ATTRIBUTES = FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT };

typedef struct {
  ULONG tag;
  USHORT length, reserved, targetOffset, targetLength, shownOffset, shownLength;
  WCHAR paths[];
} Junction;
typedef NTSTATUS(NTAPI *FileInformation)(HANDLE, PVOID, PVOID, ULONG, int);

static char *(*linuxPathOf)(const WCHAR *);
static WCHAR *(*windowsPathOf)(const char *);
static FileInformation queryInformation, setInformation;

// What this thread opened last without following a link. libuv is done with it before it opens anything else.
static __thread struct {
  HANDLE handle;
  BOOL isLink;
  char path[MOST_PATH], target[MOST_PATH];
} opened;

static long long linuxCall(long long number, const void *first, const void *second, long long third) {
  __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third) : "rcx", "r11", "memory");
  return number;
}

static BOOL copyLinuxPath(const WCHAR *path, char *copy) {
  char *found = linuxPathOf(path);
  if (found) lstrcpynA(copy, found, MOST_PATH);
  HeapFree(GetProcessHeap(), 0, found);
  return found != NULL;
}

static BOOL isLink(HANDLE handle) { return opened.isLink && handle == opened.handle; }

static HANDLE WINAPI createFile(const WCHAR *path, DWORD access, DWORD share, SECURITY_ATTRIBUTES *security,
                                DWORD creation, DWORD flags, HANDLE like) {
  opened.isLink = FALSE;
  if ((flags & FILE_FLAG_OPEN_REPARSE_POINT) && copyLinuxPath(path, opened.path)) {
    long long length = linuxCall(LINUX_READLINK, opened.path, opened.target, MOST_PATH - 1);
    opened.isLink = length > 0;
    opened.target[opened.isLink ? length : 0] = 0;
  }
  // Wine cannot open the link itself, so a folder that never changes stands for it.
  if (opened.isLink) path = L"C:\\windows", access = FILE_READ_ATTRIBUTES, share = 7;
  return opened.handle = CreateFileW(path, access, share, security, creation, flags, like);
}

static BOOL makeJunction(const Junction *junction) {
  WCHAR target[MOST_PATH];
  int length = junction->targetLength / 2;
  const WCHAR *written = junction->paths + junction->targetOffset / 2;
  lstrcpynW(target, written, written[length - 1] == '\\' ? length : length + 1);
  if (!copyLinuxPath(target, opened.target)) return FALSE;
  linuxCall(LINUX_RMDIR, opened.path, 0, 0);
  return linuxCall(LINUX_SYMLINK, opened.target, opened.path, 0) == 0;
}

static BOOL readJunction(Junction *junction, DWORD *size) {
  WCHAR *target = windowsPathOf(opened.target);
  if (!target) return FALSE;
  lstrcatW(lstrcpyW(junction->paths, L"\\??\\"), target);
  HeapFree(GetProcessHeap(), 0, target);
  *junction = (Junction){.tag = IO_REPARSE_TAG_MOUNT_POINT, .targetLength = 2 * lstrlenW(junction->paths)};
  *size = sizeof *junction + junction->targetLength;
  return TRUE;
}

static BOOL WINAPI control(HANDLE handle, DWORD code, void *in, DWORD inSize, void *out, DWORD outSize,
                           DWORD *size, OVERLAPPED *overlapped) {
  if (code == FSCTL_SET_REPARSE_POINT && handle == opened.handle) return makeJunction(in);
  if (code == FSCTL_GET_REPARSE_POINT && isLink(handle)) return readJunction(out, size);
  return DeviceIoControl(handle, code, in, inSize, out, outSize, size, overlapped);
}

static BOOL WINAPI closeHandle(HANDLE handle) {
  if (handle == opened.handle) opened.isLink = FALSE;
  return CloseHandle(handle);
}

static BOOLEAN WINAPI refuseSymbolicLink(void) {
  SetLastError(ERROR_PRIVILEGE_NOT_HELD);
  return FALSE;
}

static BOOL WINAPI informationByHandle(HANDLE handle, BY_HANDLE_FILE_INFORMATION *information) {
  BOOL done = GetFileInformationByHandle(handle, information);
  if (isLink(handle)) information->dwFileAttributes = LINK_ATTRIBUTES;
  return done;
}

static NTSTATUS NTAPI query(HANDLE handle, PVOID status, PVOID information, ULONG size, int kind) {
  NTSTATUS result = queryInformation(handle, status, information, size, kind);
  if (isLink(handle) && (kind == BASIC_INFORMATION || kind == ALL_INFORMATION))
    ((FILE_BASIC_INFORMATION *)information)->FileAttributes = LINK_ATTRIBUTES;
  return result;
}

static NTSTATUS NTAPI set(HANDLE handle, PVOID status, PVOID information, ULONG size, int kind) {
  if (!isLink(handle)) return setInformation(handle, status, information, size, kind);
  if (kind == DISPOSITION || kind == DISPOSITION_EX) linuxCall(LINUX_UNLINK, opened.path, 0, 0);
  return 0;
}

static void *WINAPI functionNamed(HMODULE module, const char *name) {
  if (!IS_INTRESOURCE(name) && !lstrcmpA(name, "NtQueryInformationFile")) return query;
  if (!IS_INTRESOURCE(name) && !lstrcmpA(name, "NtSetInformationFile")) return set;
  return GetProcAddress(module, name);
}

static void replaceImport(const char *name, void *replacement) {
  BYTE *program = (BYTE *)GetModuleHandleW(NULL);
  IMAGE_NT_HEADERS *headers = (void *)(program + ((IMAGE_DOS_HEADER *)program)->e_lfanew);
  IMAGE_DATA_DIRECTORY table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
  void *original = GetProcAddress(GetModuleHandleA("kernel32"), name);
  void **imports = (void **)(program + table.VirtualAddress);
  DWORD protection;
  VirtualProtect(imports, table.Size, PAGE_READWRITE, &protection);
  for (DWORD at = 0; at < table.Size / sizeof *imports; at++)
    if (imports[at] == original) imports[at] = replacement;
}

__declspec(dllexport) DWORD WINAPI timeGetTime(void) { return GetTickCount(); }

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved) {
  if (reason != DLL_PROCESS_ATTACH) return TRUE;
  HMODULE kernel = GetModuleHandleA("kernel32"), nt = GetModuleHandleA("ntdll");
  linuxPathOf = (void *)GetProcAddress(kernel, "wine_get_unix_file_name");
  windowsPathOf = (void *)GetProcAddress(kernel, "wine_get_dos_file_name");
  queryInformation = (FileInformation)GetProcAddress(nt, "NtQueryInformationFile");
  setInformation = (FileInformation)GetProcAddress(nt, "NtSetInformationFile");
  replaceImport("CreateFileW", createFile);
  replaceImport("CloseHandle", closeHandle);
  replaceImport("DeviceIoControl", control);
  replaceImport("CreateSymbolicLinkW", refuseSymbolicLink);
  replaceImport("GetFileInformationByHandle", informationByHandle);
  replaceImport("GetProcAddress", functionNamed);
  return TRUE;
}
