# shellcheck shell=bash disable=SC2034,SC2154 # The tests check the parts joined, with their variables.
# The shape of the cluster. Nothing here changes it.

# The nodes that are used, in the order of the finding's own, and their hostname labels.
nodes=()
hosts=()

lacks() {
  say "This needs $shape." >&2
  refuse "$*"
}

# list_nodes LABELS [FLAG...] sets `listing` to name|hostname|zone|ready|cordoned|cpu|memory|pods|taints.
list_nodes() {
  local labels=$1${1:+${selector:+,}}$selector
  local columns='{.metadata.name}|{.metadata.labels.kubernetes\.io/hostname}'
  columns+='|{.metadata.labels.topology\.kubernetes\.io/zone}|{.status.conditions[?(@.type=="Ready")].status}'
  columns+='|{.spec.unschedulable}|{.status.allocatable.cpu}|{.status.allocatable.memory}'
  columns+='|{.status.allocatable.pods}|{range .spec.taints[*]}{.key}={.value}:{.effect} {end}'
  listing=$(kube get nodes --selector "$labels" "${@:2}" --output "jsonpath={range .items[*]}$columns{\"\\n\"}{end}") ||
    refuse "cannot list the nodes of the context '$context'"
}

use_node() {
  [[ -n $2 ]] || lacks "node $1 has no label kubernetes.io/hostname"
  nodes+=("$1")
  hosts+=("$2")
}

# Takes any nodes that will do. With zones, it deals them out in turn, the zone with the most nodes first.
choose_nodes() {
  local usable zones=('') index zone name host
  list_nodes "${node_labels[0]}"
  usable=$(awk -F'|' '$4 == "True" && $5 != "true" && $9 !~ /:No(Schedule|Execute)/' <<<"$listing")
  if ((zone_count > 0)); then
    zones=()
    while read -r _ zone; do
      zones+=("$zone")
    done < <(awk -F'|' '$3 != "" { size[$3]++ } END { for (zone in size) print size[zone], zone }' <<<"$usable" |
      sort -k1,1nr -k2)
    ((${#zones[@]} >= zone_count)) || lacks "the usable nodes are in ${#zones[@]} zones"
  fi
  local turn=$((zone_count > 0 ? zone_count : 1))
  for ((index = 0; index < node_count; index++)); do
    zone=${zones[index % turn]}
    read -r name host < <(awk -F'|' -v zone="$zone" -v wanted=$((index / turn + 1)) \
      'NF && (zone == "" || $3 == zone) && ++seen == wanted { print $1, $2 }' <<<"$usable")
    [[ -n $name ]] || lacks "too few nodes are usable${zone:+ in zone $zone}: $((index / turn))"
    use_node "$name" "$host"
  done
}

# is_amount QUANTITY THOUSANDTHS, where '-' stands for any.
is_amount() {
  [[ $2 == - ]] || awk -v quantity="$1" -v wanted="$2" 'BEGIN {
    split("m 0.001 k 1e3 M 1e6 G 1e9 T 1e12 Ki 1024 Mi 1048576 Gi 1073741824 Ti 1099511627776", words, " ")
    for (at = 1; at in words; at += 2) factor[words[at]] = words[at + 1]
    match(quantity, /^[0-9.]*/)
    unit = substr(quantity, RLENGTH + 1)
    difference = substr(quantity, 1, RLENGTH) * (unit == "" ? 1 : factor[unit]) * 1000 - wanted
    exit difference * difference > 0.25
  }'
}

hard_taints() {
  tr ' ' '\n' <<<"$1" | grep -E ':No(Schedule|Execute)$' | grep -v '^node\.kubernetes\.io/unschedulable=' | sort
}

# The input had Nodes, so each must be there as it was described.
check_named_node() {
  local name=${node_names[$1]} host ready cordoned cpu memory pods taints wanted
  list_nodes "${node_labels[$1]}" --field-selector "metadata.name=$name"
  [[ -n $listing ]] || lacks "there is no node $name${node_labels[$1]:+ with ${node_labels[$1]}}"
  IFS='|' read -r _ host _ ready cordoned cpu memory pods taints <<<"$listing"
  [[ $ready == True ]] || lacks "node $name is not Ready"
  [[ ${cordoned:-false} == "${node_cordons[$1]}" ]] || lacks "node $name has unschedulable: ${cordoned:-false}"
  [[ $(hard_taints "$taints") == "$(hard_taints "${node_taints[$1]}")" ]] ||
    lacks "node $name has the taints '${taints% }', not '${node_taints[$1]}'"
  read -r -a wanted <<<"${node_room[$1]}"
  if ! is_amount "$cpu" "${wanted[0]}" || ! is_amount "$memory" "${wanted[1]}" ||
    ! is_amount "$pods" "${wanted[2]}"; then
    lacks "node $name has room for $cpu cpu, $memory of memory and $pods pods, unlike the Node in the input"
  fi
  use_node "$name" "$host"
}

check_storage_class() {
  local columns='{.metadata.name}|{.metadata.annotations.storageclass\.kubernetes\.io/is-default-class}'
  columns+='|{.reclaimPolicy}|{.volumeBindingMode}'
  local classes name reclaim mode
  classes=$(kube get storageclasses --output "jsonpath={range .items[*]}$columns{\"\\n\"}{end}") ||
    refuse 'cannot list the storage classes'
  IFS='|' read -r name _ reclaim mode < <(awk -F'|' -v name="$storage_class" \
    'name == "" ? $2 == "true" : $1 == name' <<<"$classes")
  [[ -n $name ]] || lacks "there is no storage class ${storage_class:-by default}; name one with --storage-class"
  [[ $reclaim == Delete ]] || lacks "storage class $name would keep the volumes: its reclaimPolicy is $reclaim"
  [[ $mode == "$binding_mode" ]] || lacks "storage class $name has the volumeBindingMode $mode"
  storage_class=$name
}

check_shape() {
  local index
  if ((${#node_names[@]} == 0)); then
    choose_nodes
  fi
  for index in "${!node_names[@]}"; do
    check_named_node "$index"
  done
  if [[ -n $binding_mode ]]; then
    check_storage_class
  fi
  say "Using the nodes ${nodes[*]} of the context '$context'."
}
