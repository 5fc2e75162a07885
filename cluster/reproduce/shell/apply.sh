# shellcheck shell=bash disable=SC2034,SC2154 # The tests check the parts joined, with their variables.
# One request that is refused, or one stage of an install. `symptom` matches what the cluster then says.

# send VERB [FLAG...] gives kubectl the objects on standard input, and leaves its words in `answer`.
send() {
  local class=${storage_class:+\"$storage_class\"}
  answer=$(sed -e "s|\"@class@\"|${class:-null}|" -e "s|@run@|$run|g" -e "s|@image@|$image|g" |
    kube "$@" --validate=false --filename - 2>&1)
}

appear() {
  say "$1"
  say "APPEARED: $title. Cleaning up."
  exit 1
}

has_started() {
  kube get pods,persistentvolumeclaims --namespace "$run" --output 'jsonpath={.items[*].status.phase}' |
    grep -qE 'Running|Bound'
}

complaint() {
  kube get pods,events --namespace "$run" --output \
    'jsonpath={range .items[*]}{.message}{.status.conditions[*].message}{.status.containerStatuses[*].state.waiting.message}{"\n"}{end}' |
    grep -m 1 -E "$symptom"
}

# The later stage is never applied, as the installer would not get to it.
watch_stage() {
  local deadline=$((SECONDS + timeout_seconds)) reason
  until has_started; do
    if reason=$(complaint) && sleep "$quiet_seconds" && ! has_started; then
      appear "$reason"
    fi
    ((SECONDS < deadline)) || give_up 'it does not start, but the cluster gives another reason, or none'
    sleep 1
  done
}

remove_namespace() {
  local status=$?
  trap '' INT TERM HUP PIPE
  if ! kubectl --context "$context" delete namespaces --selector "trawl/run=$run" \
    --timeout "${timeout_seconds}s" >/dev/null; then
    printf 'error: the cleanup failed. Finish it with:\n  kubectl --context %q delete namespace %s\n' \
      "$context" "$run" >&2
    status=4
  fi
  exit "$status"
}

main() {
  local signal
  read_options "$@"
  kube get namespace/kube-system >/dev/null || refuse "cannot reach the cluster of context $context"
  run=trawl-$(od -An -N5 -tx1 /dev/urandom | tr -d ' \n')
  trap remove_namespace EXIT
  for signal in 1 2 13 15; do
    # shellcheck disable=SC2064 # Each signal has its own status.
    trap "exit $((128 + signal))" "$signal"
  done
  send apply < <(surroundings) || give_up "the cluster refused what must be there first: $answer"
  say "$answer"
  if ! send apply --dry-run="$dry_run" < <(subject); then
    [[ $answer =~ $symptom ]] || give_up "the cluster refused it for another reason: $answer"
    appear "$answer"
  fi
  [[ $dry_run == server ]] || watch_stage
  say "DID NOT APPEAR: $title. Cleaning up."
}

main "$@"
