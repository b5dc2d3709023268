/* Stand-ins for what Wine lacks. Every table of methods, constant and structure
 * comes from mingw-w64's headers, so a mistake in the Go side's own shows. */
#define COBJMACROS
#include <windows.h>

#define EXPORT __declspec(dllexport)

/* An Object is any COM object. None is ever freed, so that a late use is seen. */
typedef struct Object {
  const void *methods;
  LONG references;
  int number;          /* a node, a length or a position; see each kind */
  int end;             /* of a text range */
  void *data;          /* what it owns */
  struct Object *from; /* what it was made from, on which it holds no reference */
} Object;

void *newObject(const void *methods, int number);
/* use returns self, and notes a fault if it is released or this thread is in the wrong apartment. */
Object *use(void *self);
/* note adds to the log that the test reads. Faults start with "FAULT". */
void note(const wchar_t *format, ...);
/* fillIn gives a table IUnknown's methods, and a trap in every empty slot. */
void fillIn(void *methods, size_t size);
#define FILL_IN(table) fillIn(&(table), sizeof(table))
#define EXPECT(condition) ((condition) ? (void)0 : note(L"FAULT: %hs, line %d: %hs", __FILE__, __LINE__, #condition))
#define SAME(a, b) IsEqualGUID(a, &(b))

void setUpAccessible(void);
void setUpAutomation(void);
void setUpCapture(void);
