#include "report/web_page.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

// cmake/web_page.cmake puts the file together.
asm(".pushsection .rodata\ndruse_web_page:\n.incbin \"" DRUSE_WEB_PAGE "\"\n.byte 0\n.popsection");
extern "C" [[gnu::visibility("hidden")]] const char druse_web_page[];

namespace druse {

bool has_web_page() { return druse_web_page[0] != '\0'; }

std::string web_page(const Document& data) {
  if (!has_web_page())
    fail("this build has no report, since Chart.js or three.js was not found; docs/report.md says how to add them");
  constexpr std::string_view mark = "{{data}}";
  std::string page = druse_web_page;
  // Without a <, no text can end the script element.
  return page.replace(page.rfind(mark), mark.size(),
                      replaced(data.dump(-1, ' ', false, Document::error_handler_t::replace), "<", "\\u003c"));
}

}  // namespace druse
