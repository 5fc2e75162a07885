# shellcheck shell=bash disable=SC2034,SC2154 # The tests check the parts joined, with their variables.
# What the pods do. Polling would miss a short outage, so a watch logs every change, as the line
# event|uid|namespace|name|workload|node|phase|ready|deleted|revision|why it is not scheduled.
# Workload 0 is the one that the finding is about.

log=''
# The lines that the log had when the scenario began.
mark=0
# A node that has been cut off goes on running its pods, even one whose object has gone.
lost_node=''

start_watching() {
  local columns='{.type}|{.object.metadata.uid}|{.object.metadata.namespace}|{.object.metadata.name}'
  columns+='|{.object.metadata.labels.trawl/workload}|{.object.spec.nodeName}|{.object.status.phase}'
  columns+='|{.object.status.conditions[?(@.type=="Ready")].status}|{.object.metadata.deletionTimestamp}'
  columns+='|{.object.metadata.annotations.trawl/revision}'
  columns+='|{.object.status.conditions[?(@.type=="PodScheduled")].reason}'
  mark=0 lost_node=''
  : >"$log"
  kubectl --context "$context" get pods --all-namespaces --selector "trawl/run=$run" --watch \
    --output-watch-events --output "jsonpath=$columns{\"\\n\"}" >>"$log" &
  watcher=$!
}

log_length() {
  awk 'END { print NR }' "$log"
}

# pods CONDITION prints the last line of each pod that exists and meets it.
pods() {
  awk -F'|' 'NF == 11 { if ($1 == "DELETED") delete last[$2]; else last[$2] = $0 }
    END {
      for (uid in last) {
        $0 = last[uid]
        workload = $5; node = $6; revision = $10
        is_leaving = $9 != ""
        is_active = !is_leaving && $7 != "Failed" && $7 != "Succeeded"
        is_ready = is_active && $8 == "True"
        is_starting = is_active && !is_ready && $11 != "Unschedulable"
        if ('"$1"') print
      }
    }' "$log" | sort -t'|' -k3,4
}

count_pods() {
  pods "$1" | awk 'END { print NR }'
}

# Sets `created`, `fewest_ready` and `most_running`: those of workload 0 since the mark.
read_history() {
  read -r created fewest_ready most_running < <(awk -F'|' -v mark="$mark" -v lost="$lost_node" '
    BEGIN { fewest = -1 }
    NF == 11 && $5 == 0 {
      is_running = ($1 != "DELETED" || $6 == lost) && $7 == "Running"
      is_ready = is_running && $8 == "True" && $9 == ""
      running += is_running - was_running[$2]; was_running[$2] = is_running
      ready += is_ready - was_ready[$2]; was_ready[$2] = is_ready
      if (NR <= mark) next
      created += $1 == "ADDED"
      if (fewest < 0 || ready < fewest) fewest = ready
      if (running > most) most = running
    }
    END { print created + 0, fewest, most + 0 }' "$log")
}

# Sets `complaints` to the warnings in the finding's namespace, as reason|object|message.
read_complaints() {
  complaints=$(kube get events --namespace "$run" --field-selector type=Warning --output \
    'jsonpath={range .items[*]}{.reason}|{.involvedObject.name}|{.message}{"\n"}{end}') ||
    give_up 'cannot read the events'
}

# A pod that is slow to start or to stop is not stuck, unless another node holds its volume.
is_in_transit() {
  local name starting
  (($(count_pods is_leaving) == 0)) || return 0
  starting=$(pods is_starting | cut -d'|' -f4)
  [[ -n $starting ]] || return 1
  read_complaints
  for name in $starting; do
    grep -qF "FailedAttachVolume|$name|Multi-Attach" <<<"$complaints" || return 0
  done
  return 1
}

# wait_until COMMAND fails if, first, no pod changes for `quiet_seconds`. That stands in for "for ever".
wait_until() {
  local deadline=$((SECONDS + timeout_seconds)) since=$SECONDS seen=-1 length
  until "$@"; do
    kill -0 "$watcher" 2>/dev/null || give_up 'the watch on the pods has ended'
    length=$(log_length)
    if ((length != seen)); then
      seen=$length since=$SECONDS
    elif ((SECONDS - since > quiet_seconds)); then
      is_in_transit || return 1
      since=$SECONDS
    fi
    if ((SECONDS > deadline)); then
      read_complaints
      show "$complaints"
      give_up "the pods were still starting or stopping after $timeout_seconds s"
    fi
    sleep 0.5
  done
}

# Indents each distinct line of name|name|message.
show() {
  [[ -z $1 ]] || sed -e 's/|/ /' -e 's/|/: /' -e 's/^/  /' <<<"$1" | sort -u
}

# Sets `obstacles` to what holds pods up, and gives up if that is something that the finding does not assume.
read_obstacles() {
  local condition='.status.conditions[?(@.type=="PodScheduled")]' unscheduled
  unscheduled=$(own pods "{$condition.reason}{.status.reason}|{.metadata.name}|{$condition.message}{.status.message}") ||
    give_up 'cannot read the pods'
  read_complaints
  obstacles=$(
    grep -v '^|' <<<"$unscheduled"
    grep -E '^(FailedCreate|FailedAttachVolume|ProvisioningFailed)[|]' <<<"$complaints"
  )
  show "$obstacles"
  [[ -n $obstacles ]] || give_up 'the pods stand still, and the cluster does not say why'
  if grep '^FailedCreate|' <<<"$obstacles" | grep -qv quota; then
    give_up 'the cluster refuses the pods, and not for a quota'
  fi
  if [[ -n $binding_mode ]] && grep -qE '^ProvisioningFailed|unbound immediate' <<<"$obstacles"; then
    give_up 'the cluster does not make the volumes'
  fi
  if ((${#node_names[@]} == 0)) && grep -qE 'Insufficient|Too many pods' <<<"$obstacles"; then
    give_up 'the nodes are short of room, which the finding does not assume'
  fi
}
