#include "core/io/output.hpp"

#include <cerrno>
#include <cstdio>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "core/base/failure.hpp"
#include "core/base/per_process.hpp"
#include "core/base/spin_lock.hpp"
#include "core/format/text.hpp"
#include "core/io/path.hpp"

namespace gpt::io {
namespace {

namespace fs = std::filesystem;
using Access = os::File::Access;

// Held while a name is taken, so that this process's threads do not take each other for rivals.
constinit SpinLock publishing;
struct OwnFile {
  // Of the file that this process last put at a path.
  uint64_t identity = 0;
  // Which of the names beside the path it took instead, and for which rank.
  size_t choice = 0;
  int32_t rank = -1;
};
// By the path's hash.
constinit PerProcess<std::unordered_map<size_t, OwnFile>> own_files;

// The file, present or not, that writing to `name` would reach. A link under /proc, where
// /dev/stdout leads, is not followed: it stands for an open file, which a rename would cut off.
fs::path behind_links(const std::string& name) {
  std::error_code error;
  fs::path path = fs::absolute(native_path(name), error);
  // The system may refuse to follow a link, such as another user's in /tmp. Opening it says why.
  if (!fs::status_known(fs::status(path, error))) return path;
  constexpr int most_links = 40;
  for (int links = 0; links < most_links && fs::is_symlink(path, error); ++links) {
    const fs::path folder = fs::canonical(path.parent_path(), error);
    if (error || folder.generic_u8string().starts_with(u8"/proc/")) break;
    const fs::path next = fs::read_symlink(path, error);
    if (error) break;
    path = folder / next;
  }
  return path;
}

OwnFile& own_file_at(const fs::path& target) {
  return own_files.get()[fs::hash_value(target.lexically_normal())];
}

// Not a hidden name: where a draft needs one from the start, a signal may leave it behind.
fs::path draft_beside(const fs::path& target) {
  return target.parent_path() / ("gputimer-" + std::to_string(os::thread_id()) + "-" +
                                 std::to_string(os::now_ns()) + ".unfinished");
}

void require_same_kind(const std::string& path, FileKind found, FileKind kind) {
  if (found == FileKind::unknown || found == kind) return;
  fail(GPT_ERROR_INVALID_ARGUMENT, "the output %s is %s; choose another output, or remove it",
       format::printable(path).c_str(), describe(found));
}

void rename(const fs::path& from, const fs::path& to, const std::string& path) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error) fail_file("write", path, error.default_error_condition().value());
}

// Keeps "run.json" as the first of "run.json.1", "run.json.2" and so on that is free.
void set_aside(const fs::path& target, const std::string& path) {
  std::error_code absent;
  const auto numbered = [&](int number) {
    return fs::path(target).concat(".").concat(std::to_string(number));
  };
  // By halving, since a pool's workers may leave thousands.
  int number = 1;
  while (fs::exists(numbered(number), absent)) number *= 2;
  for (int step = number / 4; step > 0; step /= 2) {
    if (!fs::exists(numbered(number - step), absent)) number -= step;
  }
  const std::string name = format::printable(path);
  // A second name leaves no moment in which a rival could find the first one free.
  std::error_code no_links;
  fs::create_hard_link(target, numbered(number), no_links);
  if (no_links) rename(target, numbered(number), path);
  std::fprintf(stderr, "gputimer: the earlier %s is now %s.%d\n", name.c_str(), name.c_str(),
               number);
}

}  // namespace

Output::Output(Destination destination)
    : path_(expand_path(destination.pattern)),
      kind_(destination.kind),
      job_(std::move(destination.job)),
      inherited_(destination.inherited) {
  if (path_.empty()) fail(GPT_ERROR_INVALID_ARGUMENT, "the file's name is empty; give it one");
  if (names_gzip(path_)) compressor_.emplace();
  const fs::path target = behind_links(path_);
  std::error_code unknown;
  const fs::file_status status = fs::symlink_status(target, unknown);
  is_stream_ = !fs::is_regular_file(status) && status.type() != fs::file_type::not_found;
  // Publishing checks again, but a long merge should not run only to be refused.
  if (fs::is_regular_file(status) && !inherited_) {
    require_same_kind(path_, contents_of(path_).kind, kind_);
  }
  file_ =
      is_stream_ ? os::File(target, Access::append) : os::File::unnamed_in(target.parent_path());
  if (!file_ && !is_stream_) file_ = os::File(draft_ = draft_beside(target), Access::create);
  if (!file_) fail_file("write", path_, errno);
}

Output::~Output() {
  file_.close();
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

void Output::write(std::string_view text) {
  if (!compressor_) return put(text, 0);
  joined_.clear();
  compressor_->compress(text, Compressor::Flush::all_so_far, joined_);
  put(joined_, 0);
}

void Output::write(std::string_view text, std::string_view ending) {
  if (is_stream_) return write(text);
  // In one write, so that the file is valid whenever the process dies.
  if (!compressor_) return put(joined_.assign(text).append(ending), ending.size());
  joined_.clear();
  compressor_->compress(text, Compressor::Flush::all_so_far, joined_);
  const size_t lasting = joined_.size();
  Compressor(*compressor_).compress(ending, Compressor::Flush::finish, joined_);
  put(joined_, joined_.size() - lasting);
}

void Output::put(std::string_view bytes, size_t provisional) {
  // A write can be cut off between two pages, and what is left of a long ending would be damage.
  constexpr size_t longest_overwritten = 128;
  const bool truncates = provisional_bytes_ > std::min(bytes.size(), longest_overwritten);
  if ((truncates && !file_.truncate(lasting_bytes_)) ||
      (provisional_bytes_ != 0 && !file_.seek(lasting_bytes_)) || !file_.write(bytes)) {
    fail_file("write", path_, errno);
  }
  lasting_bytes_ += bytes.size() - provisional;
  provisional_bytes_ = provisional;
}

void Output::finish(std::string_view text) {
  if (compressor_) {
    joined_.clear();
    compressor_->compress(text, Compressor::Flush::finish, joined_);
    text = joined_;
  }
  put(text, 0);
  // A network file system tells of a full disk at the close, which must precede the rename.
  if (!draft_.empty() && !os::File(draft_, Access::append).close())
    fail_file("write", path_, errno);
  publish();
  if (!file_.close()) fail_file("write", path_, errno);
}

void Output::publish() {
  if (is_stream_ || published_) return;
  const std::lock_guard guard(publishing);
  const std::string process = std::to_string(os::process_id());
  std::vector<std::string> candidates{path_};
  if (job_.rank >= 0 && !inherited_)
    candidates.push_back(with_infix(path_, std::to_string(job_.rank)));
  candidates.push_back(with_infix(path_, process));
  candidates.push_back(with_infix(path_, this_process().host + "." + process));
  // A process keeps to the name that it once took, or it would leave a stale file there.
  OwnFile& own = own_file_at(behind_links(path_));
  const size_t earlier = own.rank == job_.rank ? own.choice : 0;
  for (size_t choice = earlier; choice < candidates.size(); ++choice) {
    const std::string warning = "gputimer: " + format::printable(path_) +
                                " is another process's, so this one writes " +
                                format::printable(candidates[choice]) + "\n";
    if (!try_publish(candidates[choice])) continue;
    if (choice != earlier && !inherited_) std::fputs(warning.c_str(), stderr);
    own.choice = choice;
    own.rank = job_.rank;
    path_ = std::move(candidates[choice]);
    published_ = true;
    return;
  }
  fail_file("write", path_, EBUSY);
}

bool Output::try_publish(const std::string& path) {
  const fs::path target = behind_links(path);
  uint64_t& own_identity = own_file_at(target).identity;
  // Opening it also keeps the rename from getting round a file's protection against writing.
  os::File earlier(target, Access::update);
  if (!earlier) fail_file("write", path, errno);
  const os::File::Facts theirs = earlier.facts();
  const os::File::Facts ours = file_.facts();
  // A rival holds the lock while it looks at the file or writes there, and may have replaced it
  // since it was opened. Only a trace is held for long, so for other files of ours the rival
  // leaves.
  const bool waits = own_identity == theirs.identity && kind_ != FileKind::recorded_trace;
  for (int tries_left = waits ? 1000 : 0; !earlier.try_lock(); --tries_left) {
    if (tries_left == 0) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (os::File(target, Access::read).facts().identity != theirs.identity) return false;

  bool keeps_earlier = false;
  if (theirs.size != 0) {
    const Contents found = contents_of(path);
    if (!inherited_) require_same_kind(path, found.kind, kind_);
    const bool is_own = own_identity == theirs.identity;
    // A merged trace can be made again.
    const bool is_alike = found.kind == kind_ && kind_ != FileKind::merged_trace;
    const bool same_job = is_alike && !found.job.differs_from(job_);
    // Of an earlier job's file too, so that each rank has the same name in every run.
    const bool other_rank = found.job.rank >= 0 && job_.rank >= 0 && found.job.rank != job_.rank;
    if (is_alike && other_rank && (same_job || (job_.rank > 0 && found.job.rank < job_.size)))
      return false;
    // Two processes that kept taking a name from each other would leave a file each time.
    if (same_job && !is_own && own_identity != 0) return false;
    const int64_t running_ns = os::now_ns() - this_process().ancestry.started_ns;
    // A table does not say whose it is.
    const bool may_be_a_ranks = !found.is_json && job_.rank >= 0 && job_.size != 1;
    keeps_earlier = same_job && (ours.modified_ns - theirs.modified_ns <= running_ns ||
                                 (!job_.id.empty() && job_.id == found.job.id) || may_be_a_ranks);
    keeps_earlier = !is_own && (keeps_earlier || inherited_);
  }

  std::error_code ignored;
  const fs::perms permissions = fs::status(target, ignored).permissions();
  if (keeps_earlier) set_aside(target, path);
  static_cast<void>(file_.try_lock());
  if (draft_.empty()) {
    fs::path draft = draft_beside(target);
    if (!file_.give_name(draft)) fail_file("write", path, errno);
    draft_ = std::move(draft);
  }
  fs::permissions(draft_, permissions, ignored);
  if (!os::replaces_open_files) earlier.close();
  rename(draft_, target, path);
  draft_.clear();
  own_identity = ours.identity;
  return true;
}

void save(std::string_view pattern, FileKind kind, std::string_view text) {
  Output({pattern, kind, job()}).finish(text);
}

}  // namespace gpt::io
