#include <CLI/CLI.hpp>
#include <format>
#include <print>

#include "linearroad/datagen/generate.h"
#include "linearroad/datagen/interruption.h"
#include "linearroad/rate/rate.h"
#include "linearroad/schemas/schemas.h"
#include "linearroad/sweep/sweep.h"
#include "linearroad/validator/validate.h"
#include "runtime/os/guarded_main.h"

// Each subcommand has a function here that binds its options to a plain struct, and calls a library with it.
// A callback that has already explained a failure throws CLI::RuntimeError(1), which only sets the exit status.
namespace braid::lr {
namespace {

// Adds an option whose value is one of `choices`. The first is the default.
template <class T>
CLI::Option* add_choice(CLI::App& command, const std::string& name, T& value,
                        const std::vector<std::pair<std::string, T>>& choices, const std::string& description) {
  const auto select = [&value, choices](const std::string& choice) {
    value = std::ranges::find(choices, choice, &std::pair<std::string, T>::first)->second;
  };
  value = choices.front().second;
  return command.add_option_function<std::string>(name, select, description)
      ->check(CLI::IsMember(choices))
      ->default_str(choices.front().first);
}

// Adds an option for a number of expressways, which is stored in `targets` as a number of roads.
CLI::Option* add_xways(CLI::App& command, const std::string& name, const std::vector<uint32_t*>& targets,
                       const std::string& description) {
  const auto set = [targets](double xways) {
    for (uint32_t* roads : targets) *roads = xways_to_roads(xways);
  };
  return command.add_option_function<double>(name, set, description)->type_name("L");
}

// CLI::Range accepts "nan".
CLI::Validator make_range_validator(double min, double max) {
  const auto check_range = [min, max](const std::string& text) {
    const double number = std::strtod(text.c_str(), nullptr);
    return number >= min && number <= max ? "" : std::format("{} is not in the range {} to {}", text, min, max);
  };
  return {check_range, ""};
}

CLI::Option* add_positive(CLI::App& command, const std::string& name, double& value, const std::string& description) {
  return command.add_option(name, value, description)->check(make_range_validator(1e-3, 1e6))->capture_default_str();
}

void add_scenario(CLI::App& command, Scenario& scenario) {
  command.add_option("--minutes", scenario.minutes, "How long the traffic lasts")->capture_default_str();
  command.add_option("--seed", scenario.seed, "Another seed gives other traffic")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
}

void add_generate(CLI::App& app) {
  const auto options = std::make_shared<GenerateOptions>();
  CLI::App& command = *app.add_subcommand("generate", "Make traffic, its toll history and its segment history");
  add_xways(command, "--xways", {&options->scenario.roads}, "L, the number of expressways; it may be a half")
      ->required();
  add_scenario(command, options->scenario);
  command.add_option("--out", options->out, "The directory for the files")->required();
  const std::vector<std::pair<std::string, Extent>> extents{
      {"full", Extent::full}, {"asked", Extent::asked}, {"none", Extent::none}};
  add_choice(command, "--history", options->history, extents, "Toll history: all, the rows asked for, or none");
  add_choice(command, "--segment-history", options->segment_history, extents, "The same for the segment history");
  add_choice(command, "--format", options->format, {{"csv", FileFormat::csv}, {"packed", FileFormat::packed}},
             "Text, or Braid's smaller and faster binary form");
  command.add_flag("--force", options->force, "Replace the files of an earlier generate in that directory");
  command.footer("Example:\n  braid lr generate --xways 2 --minutes 30 --history asked --out traffic");
  command.callback([options] {
    install_signal_handlers();
    generate_files(*options);
  });
}

void add_pack(CLI::App& app) {
  const auto options = std::make_shared<PackOptions>();
  CLI::App& command = *app.add_subcommand("pack", "Convert an input or a history to a packed file");
  command.add_option("files", options->inputs, "What to convert; several inputs are merged by time")->required();
  command.add_option("--out", options->out, "The packed file")->required();
  add_choice(command, "--kind", options->schema,
             {{"input", &events::schema()},
              {"history", &toll_history::schema()},
              {"segment-history", &segment_history::schema()}},
             "What the files hold");
  command.add_flag("--force", options->force, "Replace the packed file if it exists");
  command.footer("Example:\n  braid lr pack traffic/input.csv --out input.packed");
  command.callback([options] {
    install_signal_handlers();
    pack_file(*options);
  });
}

void add_strides(CLI::App& command, Strides& strides, std::string_view default_description) {
  command
      .add_option_function<std::vector<std::string>>(
          "--strides", [&strides](const auto& arguments) { strides = validator::parse_strides(arguments); },
          std::format("Such as VID=200000,XWay=1,QID=150000 (default: {})", default_description))
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_answer_format(CLI::App& command, validator::Options& options) {
  using enum validator::EmitFormat;
  command.add_option("--layout", options.layout, "The columns of the answers")
      ->check(CLI::IsMember(validator::layout_names))
      ->capture_default_str();
  command.add_option("--columns", options.columns, "Those of one type, such as 1,Time,Emit,_,Seg,VID; may be repeated")
      ->allow_extra_args(false);
  add_choice(command, "--emit", options.emit,
             {{"seconds", seconds},
              {"ms", milliseconds},
              {"latency-s", latency_s},
              {"latency-ms", latency_ms},
              {"none", none}},
             "What Emit is: the time of the answer, its latency, or nothing to judge");
  command
      .add_option("--queries", options.queries,
                  "The types to judge, such as 0,1 (default: all that the histories allow)")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_validate(CLI::App& app, const std::vector<std::string>& command_line) {
  const auto options = std::make_shared<validator::Options>();
  CLI::App& command = *app.add_subcommand("validate", "Judge the answers of Braid or any other engine");
  command.add_option("answers", options->answers, "A run's directory, or any files and directories of answers")
      ->required();
  command.add_option("--input", options->inputs, "The input; repeat it for files to be merged by time")
      ->required()
      ->allow_extra_args(false);
  command.add_option("--history", options->history, "The toll history, to judge type 3");
  command.add_option("--segment-history", options->segment_history, "The segment history, to judge type 4");
  command
      .add_option("--multiply", options->multiply,
                  "How many copies of each row there were (default: from the run's report, or 1)")
      ->check(CLI::Range(1, 1 << 16));
  add_strides(command, options->strides, "from the run's report, or from the files");
  command
      .add_option("--pace-from", options->pace_from,
                  "Judge lateness from this minute (default: from the run's report, or 0)")
      ->check(CLI::NonNegativeNumber);
  command.add_option("--fast-forward-queries", options->fast_forward_queries,
                     "false if types 3 and 4 were dropped before it");
  command
      .add_option_function<std::string>(
          "--rules", [options](const std::string& rules) { options->loose = rules == "loose"; },
          "Loose allows a balance to be 60 s old (default: strict for a Braid run, else loose)")
      ->check(CLI::IsMember({"strict", "loose"}));
  add_answer_format(command, *options);
  command.add_option("--json", options->json_file, "Write the verdict to this file as JSON; - is standard output");
  command.add_option("--csv", options->csv_file, "Write each minute's response times to this file");
  command.footer(
      "Examples:\n  braid lr validate --input traffic/input.csv --history traffic/history.csv run\n"
      "  braid lr validate --input input.csv --layout walmart --emit latency-ms --queries 0,1 answers.csv.gz");
  command.callback([options, command_line] {
    if (!validator::validate_and_report(*options, command_line)) throw CLI::RuntimeError(1);
  });
}

void add_engine(CLI::App& command, EngineOptions& engine) {
  command.add_option("--engine", engine.command, "A shell command that starts the engine")->type_name("COMMAND");
  command
      .add_option("--to", engine.to, "Where the input goes: - for a standard stream, or tcp:[HOST:]PORT to listen on")
      ->capture_default_str();
  command.add_option("--answers", engine.answers, "Where answers come from: -, tcp:[HOST:]PORT or a named pipe");
  command.add_option("--layout", engine.layout, "The columns of the answers")
      ->check(CLI::IsMember(validator::layout_names))
      ->capture_default_str();
  add_positive(command, "--settle", engine.settle_seconds,
               "Seconds of silence from the engine before the clock starts");
  add_positive(command, "--timeout", engine.timeout_seconds, "Seconds to wait for an engine that does nothing");
}

void add_drive(CLI::App& app, const std::vector<std::string>& command_line) {
  const auto options = std::make_shared<DriveOptions>(DriveOptions{.command = command_line});
  CLI::App& command =
      *app.add_subcommand("drive", "Send an input to any engine in real time, and timestamp its answers");
  command.add_option("input", options->inputs, "The input; several files are merged by time")->required();
  command.add_option("--history", options->history, "A toll history, to be multiplied into OUT/histories");
  command.add_option("--segment-history", options->segment_history, "The same for a segment history");
  command.add_option("--multiply", options->multiplication.copies, "How many copies of each row to send")
      ->check(CLI::Range(1, 1 << 16));
  add_strides(command, options->multiplication.strides, "from the files");
  command.add_option("--pace", options->timing.pace, "1 is real time, 0 as fast as the engine reads")
      ->check(make_range_validator(0, 1e6))
      ->capture_default_str();
  command.add_option("--pace-from", options->timing.pace_from, "Fast-forward the minutes before this one")
      ->check(make_range_validator(0, 1 << 25));
  add_engine(command, options->engine);
  add_choice(command, "--store", options->store, {{"all", Store::all}, {"paced", Store::paced}, {"none", Store::none}},
             "Which tolls and alerts are stored; the others are kept as digests");
  command.add_option("--out", options->out, "A new directory, for the answers, the report and the histories");
  command.footer(
      "Examples:\n  braid lr drive traffic/input.csv --multiply 8 --pace-from 169 --to tcp:7000\n"
      "  braid lr drive traffic/input.csv --pace 0 --engine 'python3 examples/engine.py' --out driven");
  command.callback([options] {
    install_signal_handlers();
    const SendStatistics sent = drive(*options);
    std::println(stderr, "sent {} rows; {}", sent.rows, format_pace_summary(sent));
  });
}

void add_search(CLI::App& command, RateOptions& options) {
  CLI::Option* min = add_xways(command, "--min", {&options.min_roads}, "Try no L below this");
  CLI::Option* max = add_xways(command, "--max", {&options.max_roads}, "Try no L above this");
  add_xways(command, "--xways", {&options.min_roads, &options.max_roads}, "Try just this L, with no probes")
      ->excludes(min, max);
  command.add_option("--attempts", options.attempts, "The maximum number of full runs; more follow only a failure")
      ->check(CLI::Range(1, 100))
      ->capture_default_str();
  add_positive(command, "--probe-seconds", options.probe_seconds, "Probes grow until one takes this long to answer");
  add_positive(command, "--prepare-minutes", options.prepare_minutes, "Try no L that loads and fast-forwards longer");
  command
      .add_option("--memory", options.max_memory_bytes,
                  "The maximum to use, such as 8GB (default: 90% of what is free)")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->type_name("SIZE");
  command.add_option("--disk", options.max_disk_bytes, "The same for the disk that --out is on")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->type_name("SIZE");
}

void add_rate(CLI::App& app, const std::vector<std::string>& command_line) {
  const auto options = std::make_shared<RateOptions>(RateOptions{.command = command_line});
  CLI::App& command = *app.add_subcommand("rate", "Find the L-rating of Braid or any other engine");
  command.add_option("NAME=VALUE", options->assignments, "Parameters for Braid's topology")->type_name("");
  command.add_option("--topology", options->topology, "By default Braid's own, linear-road.yaml");
  command.add_option("--queries", options->queries, "The types that are on (default: 0,1,2,3,4)")
      ->check(CLI::Range(0, 4))
      ->delimiter(',')
      ->allow_extra_args(false);
  add_choice(command, "--history", options->history, {{"full", Extent::full}, {"asked", Extent::asked}},
             "Store all of the histories, or only the rows that are asked for");
  add_xways(command, "--distinct", {&options->scenario.roads}, "How many expressways are not copies (default: 1)");
  add_scenario(command, options->scenario);
  add_positive(command, "--pace", options->pace, "1 is real time");
  command.add_option("--pace-from", options->configured_pace_from, "0 paces every minute (default: the last 11)")
      ->check(make_range_validator(0, 1440));
  add_positive(command, "--deadline", options->deadline_seconds, "Seconds for tolls, alerts and balances, if stricter")
      ->check(make_range_validator(0, 5));
  add_search(command, *options);
  add_choice(command, "--store", options->store,
             {{"auto", std::nullopt}, {"all", Store::all}, {"paced", Store::paced}, {"none", Store::none}},
             "Answers not stored are checked by digest; auto is paced if the disk has space");
  command.add_flag("--keep-answers", options->keep_answers, "Leave the stored answers in the directory");
  add_engine(command, options->engine);
  command.add_option("--out", options->out,
                     "A new directory, for the reports and large files (default: rating-DATE-TIME)");
  command.footer(
      "Examples:\n  braid lr rate --max 1024 dbnodes=2\n"
      "  braid lr rate --engine 'python3 examples/engine.py' --queries 0,1,2,3 --history asked --max 8");
  command.callback([options] {
    install_signal_handlers();
    if (!rate(*options)) throw CLI::RuntimeError(1);
  });
}

void add_sweep(CLI::App& app, const std::vector<std::string>& command_line) {
  const auto options = std::make_shared<SweepOptions>(SweepOptions{.command = command_line});
  CLI::App& command = *app.add_subcommand("sweep", "Run topologies over a grid of parameters, and chart the results");
  command.add_option("TOPOLOGY", options->arguments, "One or more, and then NAME=VALUE for what every run shares")
      ->required()
      ->type_name("");
  command
      .add_option("--vary", options->varied, "A parameter's values; repeat it for a grid. \\, is a comma in a value")
      ->type_name("NAME=A,B...")
      ->allow_extra_args(false);
  command.add_option("--repeat", options->repeats, "How often each point is run")
      ->check(make_range_validator(1, 1000))
      ->capture_default_str();
  command.add_option("--timeout", options->timeout_seconds, "Stop a run that takes longer, and go on to the next")
      ->check(make_range_validator(1e-3, 1e6))
      ->type_name("SECONDS");
  command.add_flag_callback("--no-validate", [options] { options->validate = false; }, "Do not judge the answers");
  command.add_flag("--keep-answers", options->keep_answers, "Leave correct answers in the runs' directories too");
  command.add_option("--out", options->out, "A new directory, for the results and the runs (default: sweep-DATE-TIME)");
  command.footer(
      "Examples:\n  braid lr sweep linear-road input=generate:minutes=10 --vary multiply=64,16 --vary workers=1,2,4\n"
      "  braid lr sweep linear-road-naive linear-road input=generate:minutes=5 --out plans");
  command.callback([options] {
    install_signal_handlers();
    if (!sweep(*options)) throw CLI::RuntimeError(1);
  });
}

int run(int argc, char** argv) {
  CLI::App app("The Linear Road benchmark kit.", "braid lr");
  app.require_subcommand(1);
  app.footer("Example:\n  braid lr generate --xways 1 --out traffic");
  add_generate(app);
  add_pack(app);
  add_validate(app, {argv, argv + argc});
  add_drive(app, {argv, argv + argc});
  add_rate(app, {argv, argv + argc});
  add_sweep(app, {argv, argv + argc});
  try {
    app.parse(argc, argv);
  } catch (const CLI::RuntimeError& failure) {
    return failure.get_exit_code();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return 0;
}

}  // namespace
}  // namespace braid::lr

int main(int argc, char** argv) {
  return braid::guarded_main([&] { return braid::lr::run(argc, argv); });
}
