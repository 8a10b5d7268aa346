#include "sql/postgresql/pipeline.hpp"

namespace larder::sql::postgresql {
namespace {

std::vector<const char*> pointers_to(pipeline::texts parameters) {
  std::vector<const char*> pointers;
  pointers.reserve(parameters.size());
  for (const std::string& each : parameters) pointers.push_back(each.c_str());
  return pointers;
}

}  // namespace

pipeline::pipeline(line& to) : line_{to} {
  steps_.reserve(8);
  if (PQenterPipelineMode(line_.native()) == 0) line_.give_up();
}

pipeline::~pipeline() {
  if (!finished_) line_.give_up();  // Its answers would be taken for the next command's.
}

std::size_t pipeline::sent(int status) {
  if (status == 0) line_.give_up();
  steps_.emplace_back();
  return steps_.size() - 1;
}

std::size_t pipeline::once(const std::string& sql, texts parameters) {
  return sent(PQsendQueryParams(line_.native(), sql.c_str(), static_cast<int>(parameters.size()),
                                nullptr, pointers_to(parameters).data(), nullptr, nullptr, 0));
}

std::size_t pipeline::kept(std::string_view sql, texts parameters) {
  auto known = line_.kept_.find(sql);
  if (known == line_.kept_.end()) {
    known = line_.kept_.emplace(sql, line_.new_name()).first;
    const std::size_t preparing = prepare(known->second, known->first, {});
    steps_[preparing].keeps = known->first;
  }
  return sent(PQsendQueryPrepared(line_.native(), known->second.c_str(),
                                  static_cast<int>(parameters.size()),
                                  pointers_to(parameters).data(), nullptr, nullptr, 0));
}

std::size_t pipeline::prepare(const std::string& name, const std::string& sql,
                              std::span<const Oid> types) {
  return sent(PQsendPrepare(line_.native(), name.c_str(), sql.c_str(),
                            static_cast<int>(types.size()), types.data()));
}

std::size_t pipeline::describe(const std::string& name) {
  return sent(PQsendDescribePrepared(line_.native(), name.c_str()));
}

std::size_t pipeline::execute(const std::string& name, std::span<const parameter> parameters) {
  const std::size_t count = parameters.size();
  std::vector<const char*> values(count);
  std::vector<int> lengths(count);
  std::vector<int> formats(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (!parameters[i].bytes) continue;
    values[i] = parameters[i].bytes->c_str();
    lengths[i] = static_cast<int>(parameters[i].bytes->size());
    formats[i] = parameters[i].binary ? 1 : 0;
  }
  return sent(PQsendQueryPrepared(line_.native(), name.c_str(), static_cast<int>(count),
                                  values.data(), lengths.data(), formats.data(), 0));
}

void pipeline::end_transaction() {
  // Never after a command that was not sent: the ones before it must not commit.
  const std::size_t end = sent(line_.is_open() ? PQpipelineSync(line_.native()) : 0);
  steps_[end].is_end = true;
}

result pipeline::receive(bool is_end) {
  result answer{line_.is_open() ? PQgetResult(line_.native()) : nullptr};
  const ExecStatusType status = PQresultStatus(answer.native());
  if (is_end && status == PGRES_PIPELINE_SYNC) return answer;
  if (is_end && answer.native() != nullptr && answer.failed()) {
    // The commit of a transaction with no BEGIN failed, or the connection did.
    for (int more = 0; more < 2 && line_.is_open(); ++more) {
      const result next{PQgetResult(line_.native())};
      if (PQresultStatus(next.native()) == PGRES_PIPELINE_SYNC) return answer;
    }
    line_.give_up();
    return answer;
  }
  if (is_end || answer.native() == nullptr || status == PGRES_COPY_IN || status == PGRES_COPY_OUT) {
    line_.give_up();
    return result{PQmakeEmptyPGresult(line_.native(), PGRES_FATAL_ERROR)};
  }
  if (line_.is_open()) const result end_of_command{PQgetResult(line_.native())};
  return answer;
}

const result* pipeline::try_run() {
  end_transaction();
  const result* failure = nullptr;
  for (step& each : steps_) {
    each.answer = receive(each.is_end);
    if (failure == nullptr && each.answer.failed()) failure = &each.answer;
    if (!each.keeps.empty() && PQresultStatus(each.answer.native()) != PGRES_COMMAND_OK) {
      line_.kept_.erase(line_.kept_.find(each.keeps));
    }
  }
  finished_ = line_.is_open() && PQexitPipelineMode(line_.native()) != 0;
  if (!finished_) line_.give_up();
  if (failure != nullptr && failure->sqlstate() == "26000") line_.kept_.clear();
  return failure;
}

void pipeline::run() {
  if (const result* failure = try_run()) failure->raise();
}

result ask(line& to, const std::string& sql, pipeline::texts parameters) {
  pipeline commands{to};
  const std::size_t answer = commands.once(sql, parameters);
  commands.run();
  return std::move(commands[answer]);
}

result ask_kept(line& to, std::string_view sql, pipeline::texts parameters) {
  pipeline commands{to};
  const std::size_t answer = commands.kept(sql, parameters);
  commands.run();
  return std::move(commands[answer]);
}

}  // namespace larder::sql::postgresql
