# shellcheck shell=bash disable=SC2034,SC2154 # The tests check the parts joined, with their variables.
# Each attempt succeeds if the failure appears, and shows the evidence.

# Settling takes one round of pods, and an autoscaler's correction another.
is_churning() {
  local generation
  read_history
  if ((created > 2 * most_replicas + 2)); then
    say "  $created pods were created, for at most $most_replicas at once"
    return 0
  fi
  $has_autoscalers || return 1
  generation=$(kube get "${workload_names[0]}" --namespace "$run" --output 'jsonpath={.metadata.generation}') ||
    give_up 'cannot read the workload'
  ((generation > 5)) && say "  its replicas were rewritten $((generation - 1)) times"
}

is_held_up() {
  say "  $(count_pods 'workload == 0 && is_ready') of ${sizes[0]} pods are ready, and nothing has moved for $quiet_seconds s"
  read_obstacles
  [[ $rule != volume-conflict ]] || grep -qi volume <<<"$obstacles"
}

# Each of `spreads` is the greatest skew, the workloads that count, and each node's domain or '-'.
is_skewed() {
  local spread
  for spread in "${spreads[@]}"; do
    pods 'is_active && node != ""' | awk -F'|' -v spread="$spread" -v names="${nodes[*]}" '
      BEGIN {
        split(spread, part, "|"); split(part[3], domains, " "); split(names, nodes, " ")
        for (at in nodes) if (domains[at] != "-") { domain[nodes[at]] = domains[at]; size[domains[at]] = 0 }
      }
      $6 in domain && index(" " part[2] " ", " " $5 " ") { size[domain[$6]]++ }
      END {
        for (each in size) {
          if (size[each] > most) most = size[each]
          if (!has_least++ || size[each] < least) least = size[each]
        }
        if (most - least <= part[1]) exit 1
        print "  one domain has " most " pods and another " least ", with maxSkew " part[1]
      }' && return 0
  done
  return 1
}

judge_apply() {
  if [[ $rule == never-settles ]]; then
    wait_until is_churning
  else
    ! wait_until is_ready 0 && is_held_up
  fi
}

await_health() {
  if ! wait_until is_healthy; then
    read_obstacles
    give_up 'the workloads never became healthy, which the scenario starts from'
  fi
  mark=$(log_length)
}

# Nothing is cut off: where the pods stand says what a loss would take.
judge_loss() {
  local left
  await_health
  left=$(count_pods "workload == 0 && is_ready && !index(\"$doomed\", \" \" node \" \")")
  ((left < least_ready)) && say "  without${doomed% }, $left of ${sizes[0]} pods would be ready"
}

judge_reset() {
  local replicas
  first_sizes[0]=$((sizes[0] + 1))
  kube scale "${workload_names[0]}" --namespace "$run" --replicas "${first_sizes[0]}" || give_up 'cannot scale the workload'
  await_health
  send apply < <(step_0)
  replicas=$(kube get "${workload_names[0]}" --namespace "$run" --output 'jsonpath={.spec.replicas}') ||
    give_up 'cannot read the workload'
  ((replicas < first_sizes[0])) && say "  the apply took its replicas from ${first_sizes[0]} to $replicas"
}

judge_change() {
  local has_finished=true
  await_health
  case $scenario in
    rollout) roll_out ;;
    change) apply_change ;;
    drain) upgrade ;;
    eviction) evict_one ;;
    node-loss) lose_node ;;
  esac || has_finished=false

  case $rule/$scenario in
    outage/*) has_failed && say '  at one moment, no pod was ready' ;;
    below-minimum/*) has_failed && say "  at one moment, $fewest_ready pods were ready, and it needs $least_ready" ;;
    singleton-overlap/*) has_failed && say "  $most_running pods ran at once" ;;
    drain-blocked/*) ! $has_finished && [[ -n $refusals ]] && show "$refusals" ;;
    spread-skew/*) $has_finished && is_skewed ;;
    volume-conflict/drain)
      uncordon || give_up "cannot uncordon node $target"
      ! wait_until is_ready 0 && is_held_up
      ;;
    *) ! $has_finished && is_held_up ;;
  esac
}

judge() {
  case $rule/$scenario in
    scale-reset/*) judge_reset ;;
    below-minimum/*-loss) judge_loss ;;
    */apply) judge_apply ;;
    *) judge_change ;;
  esac
}

main() {
  read_options "$@"
  command -v kubectl >/dev/null || refuse 'kubectl is not on the PATH'
  say "Reproducing $title."
  local is_substitute=false
  if [[ $rule/$scenario == singleton-overlap/node-loss ]] && ! $awaits_node_loss; then
    say "Its trace loses a node, but kubectl cannot cut one off without harm to others' pods. So this tries an"
    say 'eviction, which also leaves a pod running as it terminates. --await-node-loss lets you cut a node off.'
    scenario=eviction is_substitute=true
  fi
  check_shape
  log=$(mktemp) || give_up 'cannot make a temporary file'
  trap on_exit EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 141' PIPE
  trap 'exit 143' TERM
  for ((attempt = 1; attempt <= attempts; attempt++)); do
    say "Attempt $attempt of $attempts: $scenario."
    tear_down >/dev/null || exit 4
    [[ $rule/$scenario != below-minimum/*-loss ]] || choose_favourites
    set_up
    if judge; then
      say "APPEARED: $title. Cleaning up."
      exit 1
    fi
  done
  ! $is_substitute || give_up "an eviction does not show the failure, and a node's loss was not tried"
  say "DID NOT APPEAR: $title. A run samples one schedule, so this does not show that it cannot. Cleaning up."
}

main "$@"
