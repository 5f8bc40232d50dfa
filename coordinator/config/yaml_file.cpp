#include "coordinator/config/yaml_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <format>
#include <set>
#include <sstream>

#include "coordinator/config/config_text.h"
#include "runtime/text/utf8.h"

namespace braid {
namespace {

// Aliases share nodes, so a short file can expand to a huge or infinite tree.
constexpr size_t max_values = 20'000;
constexpr size_t max_depth = 16;

// Whether `line` begins as `key: value` does.
bool starts_with_key(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" -"), line.size()));
  const auto end =
      std::ranges::find_if_not(line, [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; });
  const std::string_view rest(end, line.end());
  return end != line.begin() && rest.size() > 1 && rest[0] == ':' && absl::ascii_isspace(rest[1]);
}

// `text` begins with an opening quote. A quote that runs over a later key is unterminated too: some other quote ends
// it.
bool is_quote_terminated(std::string_view text) {
  const char quote = text.front();
  for (size_t i = 1; i < text.size(); ++i) {
    if (quote == '"' ? text[i] == '\\' : text.substr(i).starts_with("''")) {
      ++i;
    } else if (text[i] == quote) {
      return true;
    } else if (text[i] == '\n' && starts_with_key(text.substr(i + 1))) {
      return false;
    }
  }
  return false;
}

// Checks what yaml-cpp accepts silently, and records where documents begin. Loading all documents would loop forever on
// a stray comma, which the parser does not consume.
struct SyntaxCheck : YAML::EventHandler {
  SyntaxCheck(const std::string& file_path, const std::string& file_text) : path(file_path), text(file_text) {
    std::istringstream stream(file_text);
    for (YAML::Parser parser(stream); document_starts.size() < 2 && parser.HandleNextDocument(*this);) continue;
  }

  void check_quotes(size_t offset) const {
    while (offset < text.size() && (text[offset] == '&' || text[offset] == '!')) {  // an anchor or a tag
      offset = text.find_first_not_of(" \t\n", text.find_first_of(" \t\n", offset));
    }
    const std::string_view scalar = text.substr(std::min(offset, text.size()));
    if ((scalar.starts_with('"') || scalar.starts_with('\'')) && !is_quote_terminated(scalar)) {
      throw UsageError("{}: this quote is not closed; add {} at the end of the value",
                       format_source_location(path, text, offset), scalar.front());
    }
    if (scalar.starts_with("\u201c") || scalar.starts_with("\u2018")) {
      throw UsageError("{}: this is a typographic quote; type a plain \" or '",
                       format_source_location(path, text, offset));
    }
  }

  void check_characters(size_t offset, const std::string& value, bool is_plain) const {
    if (!is_utf8(value)) {
      throw UsageError("{}: this value is not UTF-8; save the file as UTF-8",
                       format_source_location(path, text, offset));
    }
    if (is_plain && (value.starts_with("\u00a0") || value.ends_with("\u00a0"))) {
      throw UsageError("{}: this value begins or ends with a no-break space; remove it",
                       format_source_location(path, text, offset));
    }
  }

  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  void OnDocumentStart(Mark mark) override { document_starts.push_back(mark); }
  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnScalar(Mark mark, Text tag, YAML::anchor_t, Text value) override {
    check_quotes(mark.pos);
    check_characters(mark.pos, value, tag == "?");
  }
  void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

  const std::string& path;
  std::string_view text;
  std::vector<YAML::Mark> document_starts;
};

class YamlFile {
 public:
  explicit YamlFile(const std::string& path) : path_(path), directory_(std::filesystem::absolute(path).parent_path()) {}

  ConfigNode read() {
    try {
      const std::string text = read_config_text(path_);
      if (text.starts_with("```")) throw UsageError("{}:1:1: this is a Markdown fence; remove the ``` lines", path_);
      check_whitespace(text);
      const std::vector<YAML::Mark> starts = SyntaxCheck(path_, text).document_starts;
      if (starts.empty()) throw UsageError("{}: the file is empty", path_);
      if (starts.size() > 1)
        throw UsageError("{}: a second document or a stray comma is here", format_location(starts[1]));
      const YAML::Node document = YAML::Load(text);
      return convert(document, "the file", format_location(document.Mark()), 0);
    } catch (const YAML::Exception& error) {
      throw UsageError("{}: this is not valid YAML: {}", format_location(error.mark), error.msg);
    }
  }

 private:
  // yaml-cpp would report a misleading error for these characters. Within brackets, indentation is insignificant, so
  // tabs are allowed.
  void check_whitespace(const std::string& text) const {
    size_t line_number = 0;
    int open_brackets = 0;
    for (absl::string_view line : absl::StrSplit(text, '\n')) {
      ++line_number;
      line = line.substr(0, line.find('#'));
      const size_t tab = line.find('\t');
      if (const size_t word = line.find_first_not_of(" \t"); tab < word && word != line.npos && open_brackets <= 0) {
        throw UsageError("{}:{}:{}: this line is indented with a tab; YAML needs spaces", path_, line_number, tab + 1);
      }
      if (const size_t space = line.find("\u00a0");
          space != line.npos && (space == line.find_first_not_of(' ') || line[space - 1] == ':')) {
        throw UsageError("{}:{}:{}: this is a no-break space, as web pages have; type a plain one", path_, line_number,
                         space + 1);
      }
      for (const char letter : line)
        open_brackets += (letter == '{' || letter == '[') - (letter == '}' || letter == ']');
    }
  }

  std::string format_location(const YAML::Mark& mark) const {
    return mark.is_null() ? path_ : std::format("{}:{}:{}", path_, mark.line + 1, mark.column + 1);
  }

  ConfigNode convert(const YAML::Node& node, const std::string& key, const std::string& key_location, size_t depth) {
    ConfigNode setting{
        .key = key, .source_location = key_location, .key_location = key_location, .directory = directory_};
    if (++value_count_ > max_values)
      setting.throw_invalid_setting(std::format("the file has more than {} values", max_values));
    if (depth > max_depth) setting.throw_invalid_setting(std::format("values are nested more than {} deep", max_depth));
    if (node.IsNull() || (node.IsScalar() && node.Scalar().empty())) return setting;

    setting.source_location = format_location(node.Mark());
    if (node.IsScalar()) {
      setting.kind = ConfigNode::Kind::scalar;
      setting.scalar = node.Scalar();
    } else if (node.IsSequence()) {
      setting.kind = ConfigNode::Kind::list;
      for (const YAML::Node& item : node) setting.children.push_back(convert(item, key, key_location, depth + 1));
    } else {
      setting.kind = ConfigNode::Kind::map;
      std::set<std::string> seen;
      for (const auto& entry : node) {
        const ConfigNode& child = setting.children.emplace_back(
            convert(entry.second, entry.first.Scalar(), format_location(entry.first.Mark()), depth + 1));
        if (!seen.insert(child.key).second)
          child.throw_invalid_key(std::format("the key \"{}\" is repeated", child.key));
      }
    }
    return setting;
  }

  std::string path_;
  std::filesystem::path directory_;
  size_t value_count_ = 0;
};

}  // namespace

ConfigNode read_yaml_file(const std::string& path) { return YamlFile(path).read(); }

}  // namespace braid
