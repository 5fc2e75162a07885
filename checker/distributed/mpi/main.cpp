// The plug-in. MPI's default error handler ends the whole job, so no call here returns a failure.
#include <mpi.h>

#include <algorithm>
#include <vector>

#include "checker/distributed/mpi/transport.h"

namespace {

/// MPI counts in `int`.
constexpr std::int64_t most_words_in_message = std::int64_t{1} << 27;

int rank_count() {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

int message_size(std::int64_t words_left) {
  return static_cast<int>(std::min(words_left, most_words_in_message));
}

void swap_numbers(const std::int64_t* sent, std::int64_t* received) {
  MPI_Alltoall(sent, 1, MPI_INT64_T, received, 1, MPI_INT64_T, MPI_COMM_WORLD);
}

void swap_words(const std::uint64_t* const* sent, const std::int64_t* sent_sizes, std::uint64_t* received,
                const std::int64_t* received_sizes) {
  const int count = rank_count();
  std::vector<MPI_Request> requests;
  for (int rank = 0; rank < count; ++rank) {
    for (std::int64_t done = 0; done < received_sizes[rank]; done += most_words_in_message) {
      MPI_Irecv(received + done, message_size(received_sizes[rank] - done), MPI_UINT64_T, rank, 0,
                MPI_COMM_WORLD, &requests.emplace_back());
    }
    received += received_sizes[rank];
  }
  for (int rank = 0; rank < count; ++rank) {
    for (std::int64_t done = 0; done < sent_sizes[rank]; done += most_words_in_message) {
      MPI_Isend(sent[rank] + done, message_size(sent_sizes[rank] - done), MPI_UINT64_T, rank, 0,
                MPI_COMM_WORLD, &requests.emplace_back());
    }
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

}  // namespace

extern "C" trawl::checker::Transport trawl_start_transport_1() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return {.rank = rank,
          .count = rank_count(),
          .swap_numbers = swap_numbers,
          .swap_words = swap_words,
          .finish = [] { MPI_Finalize(); },
          .abort = [](int status) { MPI_Abort(MPI_COMM_WORLD, status); }};
}
