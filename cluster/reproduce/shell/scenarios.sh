# shellcheck shell=bash disable=SC2034,SC2154 # The tests check the parts joined, with their variables.
# The scenarios. Each fails if it comes to a standstill before its end.

is_ready() {
  (($(count_pods "workload == $1 && is_ready") >= sizes[$1]))
}

is_healthy() {
  local index
  for index in "${!first_sizes[@]}"; do
    (($(count_pods "workload == $index && is_ready") >= first_sizes[index])) || return 1
  done
}

is_up_to_date() {
  is_ready "$1" && (($(count_pods "workload == $1") == sizes[$1])) &&
    (($(count_pods "workload == $1 && revision == 1") <= old_pods_kept[$1]))
}

# For the rules that one moment can break.
has_failed() {
  read_history
  case $rule in
    outage | below-minimum) ((fewest_ready >= 0 && fewest_ready < least_ready)) ;;
    singleton-overlap) ((most_running > 1)) ;;
    *) false ;;
  esac
}

has_failed_or() {
  has_failed || "$@"
}

roll_out() {
  kube patch "${workload_names[0]}" --namespace "$run" --type merge \
    --patch '{"spec": {"template": {"metadata": {"annotations": {"trawl/revision": "2"}}}}}' ||
    give_up 'cannot change the pod template'
  wait_until has_failed_or is_up_to_date 0
}

# Each of `steps` is a verb, and the workloads of earlier stages.
apply_change() {
  local index verb awaited workload
  for index in "${!steps[@]}"; do
    read -r verb awaited <<<"${steps[index]}"
    for workload in $awaited; do
      wait_until is_up_to_date "$workload" || give_up 'an earlier stage of the change does not finish'
    done
    send "$verb" < <("step_$index")
    if $has_quotas; then
      await_quotas
    fi
  done
  wait_until has_failed_or is_up_to_date 0
}

# Sets `favourites` and `doomed` to the hosts and names of one node, or of its zone: another one at each attempt.
choose_favourites() {
  local zone='' name host its_zone chosen=${nodes[(attempt - 1) % ${#nodes[@]}]}
  list_nodes ''
  if [[ $scenario == zone-loss ]]; then
    zone=$(awk -F'|' -v name="$chosen" '$1 == name { print $3 }' <<<"$listing")
  fi
  favourites=() doomed=' '
  while IFS='|' read -r name host its_zone _; do
    if [[ $name == "$chosen" || (-n $zone && $its_zone == "$zone") ]]; then
      favourites+=("$host")
      doomed+="$name "
    fi
  done <<<"$listing"
}

# Sets `target` to a node that holds a pod of workload 0: another one at each attempt.
choose_target() {
  local holders=() node
  while read -r node; do
    holders+=("$node")
  done < <(pods 'workload == 0 && is_ready' | cut -d'|' -f6 | sort -u)
  ((${#holders[@]})) || give_up 'no node holds a pod of the workload'
  target=${holders[(attempt - 1) % ${#holders[@]}]}
}

# Asks again for each pod of `evictees` that is not yet leaving, and succeeds once all are gone.
evict() {
  local uid namespace name workload deleted answer remaining=0
  refusals=''
  while IFS='|' read -r _ uid namespace name workload _ _ _ deleted _; do
    [[ $evictees == *"$uid"* ]] || continue
    remaining=$((remaining + 1))
    [[ -z $deleted ]] || continue
    answer=$(printf '{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "%s"}, %s}' \
      "$name" "\"deleteOptions\": {\"preconditions\": {\"uid\": \"$uid\"}}" |
      kube create --raw "/api/v1/namespaces/$namespace/pods/$name/eviction" --filename - 2>&1) && continue
    case $answer in
      *'disruption budget'* | *PodDisruptionBudget*)
        ((workload != 0)) || refusals+="${refusals:+$'\n'}Eviction|$name|$answer"
        ;;
      *NotFound* | *Conflict*) ;;
      *) give_up "cannot evict pod $name: $answer" ;;
    esac
  done < <(pods "node == \"$target\"")
  ((remaining == 0))
}

# As `kubectl drain` of node `target`, but only for the pods of this run.
drain() {
  local uid workload
  cordon "$target"
  evictees=''
  while IFS='|' read -r _ uid _ _ workload _; do
    [[ ${workload_names[workload]} == daemonset/* ]] || evictees+=" $uid"
  done < <(pods "node == \"$target\"")
  say "Evicting this run's pods from node $target."
  wait_until has_failed_or evict
}

# Drains each node that holds a pod of workload 0, and waits for no replacement to become ready.
upgrade() {
  local drained=' ' node
  choose_target
  while [[ -n $target ]]; do
    drain || return 1
    ! has_failed || return 0
    uncordon || give_up "cannot uncordon node $target"
    drained+="$target "
    target=''
    while read -r node; do
      [[ $drained == *" $node "* ]] || target=$node
    done < <(pods 'workload == 0 && is_active && node != ""' | cut -d'|' -f6)
  done
}

# With no cordon, so that the replacement may come to the same node.
evict_one() {
  choose_target
  evictees=$(pods "workload == 0 && node == \"$target\"" | cut -d'|' -f2 | sed -n 1p)
  say "Evicting a pod from node $target."
  wait_until has_failed_or evict
}

lose_node() {
  choose_target
  lost_node=$target
  say "Now cut node $target off from the control plane, or stop its kubelet. Its pods are replaced"
  say "after about 6 minutes. Bring it back once there is a verdict, so that the cleanup can finish."
  local deadline=$((SECONDS + timeout_seconds))
  until wait_until has_failed; do
    ((SECONDS < deadline)) || give_up "no pod of node $target was replaced within $timeout_seconds s"
  done
}
