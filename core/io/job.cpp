#include "core/io/job.hpp"

#include <array>
#include <charconv>

#include "core/base/failure.hpp"
#include "core/base/per_process.hpp"
#include "core/format/text.hpp"

namespace gpt::io {
namespace {

struct Launcher {
  const char* rank;
  const char* size;
  // Only those that are the same on every host.
  std::array<const char*, 2> identity;
};

// Innermost first: torchrun under srun leaves SLURM_PROCID equal on a whole node.
constexpr Launcher launchers[] = {
    {"RANK", "WORLD_SIZE", {"TORCHELASTIC_RUN_ID", "SLURM_JOB_ID"}},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", {"PMIX_NAMESPACE", "SLURM_JOB_ID"}},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", {"MPIRUN_ID", "SLURM_JOB_ID"}},
    {"PMI_RANK", "PMI_SIZE", {"PMI_JOBID", "SLURM_JOB_ID"}},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", {"PMIX_NAMESPACE"}},
    {"PALS_RANKID", nullptr, {"PALS_APID"}},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", {"FLUX_JOB_ID"}},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
};

std::string_view setting(const char* variable) noexcept {
  const char* text = variable ? os::environment(variable) : nullptr;
  return text ? text : "";
}

// -1 unless the variable holds a number that is not negative.
int32_t number_in(const char* variable) noexcept {
  const std::string_view text = setting(variable);
  int32_t number = -1;
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data(), end, number).ptr == end ? std::max(number, -1) : -1;
}

Job launched_job() {
  for (const Launcher& launcher : launchers) {
    Job found{"", std::max(0, number_in(launcher.size)), number_in(launcher.rank)};
    if (found.rank < 0) continue;
    for (const char* variable : launcher.identity) {
      const std::string_view part = setting(variable);
      // That is torchrun's word for a job with no id.
      if (!part.empty() && part != "none")
        found.id.append(found.id.empty() ? "" : ".").append(part);
    }
    return found;
  }
  return {};
}

struct Rank {
  int32_t rank;
  int32_t size;
};
alignas(8) constinit std::atomic<Rank> given_rank{{-1, 0}};

struct Described : ThisProcess {
  Described()
      : ThisProcess{format::as_text(os::host_name()), format::as_text(os::clock_identity()),
                    std::to_string(os::process_id()) + "@" + std::to_string(os::wall_clock_ns()),
                    os::ancestry()} {}
};
constinit PerProcess<Described> described;

}  // namespace

Job job() {
  constexpr size_t longest_id = 200;
  Job found = launched_job();
  if (const Rank given = given_rank; given.rank >= 0) {
    found.rank = given.rank;
    if (given.size != 0) found.size = given.size;
  }
  if (const std::string_view named = setting("GPUTIMER_JOB"); !named.empty()) found.id = named;
  // With no launcher, workers belong to the program that started them.
  if (found.id.empty() && found.rank < 0) found.id = this_process().ancestry.founder;
  found.id = format::as_text(found.id.substr(0, longest_id));
  return found;
}

void set_rank(int32_t rank, int32_t size) {
  if (rank < 0 || size < 0 || (size != 0 && rank >= size)) {
    fail(GPT_ERROR_INVALID_ARGUMENT,
         "there is no rank %d of %d; pass a rank from 0, and a larger size or 0 for unknown", rank,
         size);
  }
  given_rank = {rank, size};
}

const ThisProcess& this_process() { return described.get(); }

}  // namespace gpt::io
