# shellcheck shell=bash disable=SC2034,SC2154 # The tests check the parts joined, with their variables.
# Making and removing. Every object has the label trawl/run, with a random value that also names the namespace.

run=''
cordoned_node=''
watcher=''
# The hosts that the pods prefer, if the finding is about the loss of those.
favourites=()

# Joins its arguments so that they can stand between the quotes of one string in a JSON list.
as_items() {
  local joined
  joined=$(printf '%s", "' "$@")
  say "${joined%\", \"}"
}

# send VERB... has kubectl create, apply or delete the objects on standard input.
send() {
  sed -e "s|@run@|$run|g" -e "s|@hosts@|$(as_items "${hosts[@]}")|g" -e "s|@class@|$storage_class|g" \
    -e "s|@favourites@|$(as_items "${favourites[@]}")|g" -e "s|@image@|$image|g" |
    kube "$@" --filename - || give_up 'the cluster refused an object'
}

# What is applied later must have a record of what it was.
create() {
  if ((${#steps[@]})); then
    send create --save-config
  else
    send create
  fi
}

# own KIND JSONPATH prints a line for each object of this run.
own() {
  kube get "$1" --all-namespaces --selector "trawl/run=$run" --output "jsonpath={range .items[*]}$2{\"\\n\"}{end}"
}

# A quota refuses everything until its controller has counted, and keeps its old limits until then.
await_quotas() {
  local deadline=$((SECONDS + timeout_seconds)) usage
  while usage=$(own resourcequotas '{.spec.hard}|{.status.hard}|{.status.used}') || give_up 'cannot read the quotas'; do
    awk -F'|' 'NF && ($1 != $2 || $3 == "") { is_late = 1 } END { exit !is_late }' <<<"$usage" || return 0
    ((SECONDS < deadline)) || give_up 'the quota controller does not answer'
    sleep 1
  done
}

set_up() {
  run=trawl-$(od -An -N5 -tx1 /dev/urandom | tr -d ' \n')
  create < <(surroundings)
  if $has_quotas; then
    await_quotas
  fi
  start_watching
  # A change may start from nothing.
  if grep -q '"metadata"' < <(workloads); then
    create < <(workloads)
  fi
}

cordon() {
  local before
  before=$(kube get "node/$1" --output 'jsonpath={.spec.unschedulable}') || give_up "cannot read node $1"
  # A cordon that someone else has set is theirs to lift.
  [[ $before != true ]] || give_up "node $1 is cordoned already"
  cordoned_node=$1
  kube cordon "node/$1" || give_up "cannot cordon node $1"
}

uncordon() {
  [[ -z $cordoned_node ]] || kube uncordon "node/$cordoned_node" || return 1
  cordoned_node=''
}

# Tries everything, and fails if anything may be left.
tear_down() {
  local is_clean=true
  if [[ -n $watcher ]]; then
    kill "$watcher" 2>/dev/null
    wait "$watcher" 2>/dev/null
    watcher=''
  fi
  uncordon || is_clean=false
  if [[ -n $run ]]; then
    kubectl --context "$context" delete "$cluster_kinds" --selector "trawl/run=$run" \
      --timeout "${timeout_seconds}s" && run='' || is_clean=false
  fi
  $is_clean
}

on_exit() {
  local status=$?
  # A second Ctrl-C must not leave a node cordoned.
  trap '' INT TERM HUP PIPE
  if ! tear_down >/dev/null; then
    say 'error: the cleanup failed. Finish it with:' >&2
    [[ -z $cordoned_node ]] || printf '  kubectl --context %q uncordon %q\n' "$context" "$cordoned_node" >&2
    [[ -z $run ]] ||
      printf '  kubectl --context %q delete %s --selector trawl/run=%s\n' "$context" "$cluster_kinds" "$run" >&2
    status=4
  fi
  rm -f "$log"
  exit "$status"
}
