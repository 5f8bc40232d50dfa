#include "runtime/text/utf8.h"

#include <algorithm>
#include <array>
#include <climits>
#include <clocale>
#include <cwchar>
#include <cwctype>

namespace braid {
namespace {

// Sets this thread's locale to UTF-8 for the lifetime of the object.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_locale_ = uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(previous_locale_); }

 private:
  locale_t previous_locale_;
};

// Returns false at the first invalid UTF-8 sequence.
template <class Visitor>
bool for_each_character(std::string_view text, Visitor visit) {
  const Utf8Locale locale;
  for (std::mbstate_t state{}; !text.empty();) {
    wchar_t character = 0;
    const size_t bytes = std::mbrtowc(&character, text.data(), text.size(), &state);
    if (bytes > text.size()) return false;
    visit(character);
    text.remove_prefix(std::max<size_t>(bytes, 1));
  }
  return true;
}

}  // namespace

std::string convert_case(Case target_case, std::string_view text) {
  std::string converted;
  const auto convert_character = [&](wchar_t character) {
    const auto other =
        static_cast<wchar_t>(target_case == Case::lower ? std::towlower(character) : std::towupper(character));
    std::array<char, MB_LEN_MAX> bytes{};
    std::mbstate_t state{};
    converted.append(bytes.data(), std::wcrtomb(bytes.data(), other, &state));
  };
  return for_each_character(text, convert_character) ? converted : std::string(text);
}

}  // namespace braid
