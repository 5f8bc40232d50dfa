#include <algorithm>
#include <format>
#include <print>

#include "coordinator/inspect/commands.h"
#include "coordinator/inspect/live_run.h"
#include "coordinator/inspect/top_formats.h"
#include "proto/detail/format_text.h"
#include "runtime/os/clock.h"
#include "runtime/os/output_file.h"

#define NCURSES_NOMACROS  // or `move` and `erase` would be macros
#include <curses.h>

namespace braid {
namespace {

// Owns the terminal in full-screen mode for its lifetime.
class Screen {
 public:
  Screen() : screen_(newterm(nullptr, stdout, stdin)) {
    if (screen_ == nullptr) throw Error("this terminal's type is unknown; set TERM, or use braid top | cat");
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, true);
  }
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen() {
    endwin();
    delscreen(screen_);
  }

  // Handles scrolling and resizing for `milliseconds`. Returns false if the user quits.
  bool show(const Plan& plan, const Activity& activity, int milliseconds) {
    const int64_t until_ns = get_steady_time_ns() + milliseconds * ns_per_ms;
    for (int64_t left_ms = milliseconds; left_ms > 0; left_ms = (until_ns - get_steady_time_ns()) / ns_per_ms) {
      draw(format_top_text(plan, activity, COLS),
           activity.bottleneck ? static_cast<int>(activity.bottleneck->node) : -1);
      timeout(left_ms);
      const int key = getch();
      if (key == 'q') return false;
      first_node_ += key == KEY_DOWN    ? 1
                     : key == KEY_UP    ? -1
                     : key == KEY_NPAGE ? page_size_
                     : key == KEY_PPAGE ? -page_size_
                                        : 0;
    }
    return true;
  }

 private:
  static void draw_line(int line, const std::string& text, attr_t style) {
    attr_set(style, 0, nullptr);
    mvaddnstr(line, 0, text.c_str(), COLS);
  }

  void draw(const TopText& text, int bottleneck) {
    const int heading_line_count = text.heading.size();
    const int node_count = text.nodes.size();
    page_size_ = std::clamp(LINES - heading_line_count - 1, 1, node_count);
    first_node_ = std::clamp(first_node_, 0, node_count - page_size_);
    erase();
    for (int line = 0; line < heading_line_count; ++line)
      draw_line(line, text.heading[line], line == heading_line_count - 1 ? A_REVERSE : A_NORMAL);
    for (int node = first_node_; node < first_node_ + page_size_; ++node) {
      draw_line(heading_line_count + node - first_node_, text.nodes[node], node == bottleneck ? A_BOLD : A_NORMAL);
    }
    const std::string range =
        std::format("{}-{} of {}; arrows scroll, ", first_node_ + 1, first_node_ + page_size_, node_count);
    draw_line(LINES - 1, (page_size_ < node_count ? range : "") + "q quits", A_DIM);
  }

  SCREEN* screen_;
  int first_node_ = 0;
  int page_size_ = 1;
};

// Computes the nodes' activity between successive calls of `next`.
class Sampler {
 public:
  explicit Sampler(LiveRun& run) : run_(run), latest_(run.get_overview()) {}

  // Returns nullopt once the run has ended.
  std::optional<Activity> next() {
    std::optional<control::Overview> before = std::exchange(latest_, run_.get_overview());
    while (!latest_ && run_.reconnect()) before = latest_ = run_.get_overview();
    return before && latest_ ? std::optional(Activity(run_.get_plan(), *before, *latest_)) : std::nullopt;
  }

 private:
  LiveRun& run_;
  std::optional<control::Overview> latest_;
};

}  // namespace

void show_top(const TopOptions& options) {
  constexpr int first_interval_ms = 200;
  const int interval_ms = static_cast<int>(options.interval_seconds * 1000);
  const bool interactive = !options.json && isatty(STDIN_FILENO) == 1 && isatty(STDOUT_FILENO) == 1;
  LiveRun run = LiveRun::find(options.run);
  Sampler sampler(run);
  run.wait_for_event(interactive ? first_interval_ms : interval_ms);
  std::optional<Activity> activity = sampler.next();
  if (!activity) throw Error("the run in {} has ended", run.get_directory());

  if (interactive) {
    for (Screen screen; activity; activity = sampler.next()) {
      if (!screen.show(run.get_plan(), *activity, interval_ms)) return;
    }
    std::println(stderr, "The run in {} has ended.", run.get_directory());
  } else if (options.json) {
    OutputFile("-").write(format_top_json(run.get_plan(), *activity));
  } else {
    const TopText text = format_top_text(run.get_plan(), *activity, SIZE_MAX);
    OutputFile("-").write(std::format("{}\n{}\n", join_text(text.heading, "\n"), join_text(text.nodes, "\n")));
  }
}

}  // namespace braid
