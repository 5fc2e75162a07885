# shellcheck shell=bash disable=SC2034,SC2154 # The tests check the parts joined, with their variables.
# The command line.

context=''
selector=''
storage_class=''
image='registry.k8s.io/pause:3.10'
attempts=3
quiet_seconds=30
timeout_seconds=600
awaits_node_loss=false

say() {
  printf '%s\n' "$*"
}

refuse() {
  say "error: $*" >&2
  exit 2
}

give_up() {
  say "INCONCLUSIVE: $*"
  exit 3
}

show_help() {
  sed -n -e '1d' -e '/^#/!q' -e 's/^# \{0,1\}//p' "$0"
}

# expect FLAG VALUE PATTERN WHAT
expect() {
  [[ $2 =~ $3 ]] || refuse "$1 expects $4, not '$2'"
}

set_option() {
  case $1 in
    --context) context=$2 ;;
    --selector) selector=$2 ;;
    --storage-class) expect "$1" "$2" '^[a-z0-9][a-z0-9.-]*$' 'a name' && storage_class=$2 ;;
    --image) expect "$1" "$2" '^[A-Za-z0-9][A-Za-z0-9./:@_-]*$' 'an image' && image=$2 ;;
    --attempts) expect "$1" "$2" '^[1-9][0-9]{0,5}$' 'a number' && attempts=$2 ;;
    --quiet) expect "$1" "$2" '^[1-9][0-9]{0,5}$' 'seconds' && quiet_seconds=$2 ;;
    --timeout) expect "$1" "$2" '^[1-9][0-9]{0,5}$' 'seconds' && timeout_seconds=$2 ;;
    *) refuse "unknown argument '$1'; --help shows the usage" ;;
  esac
}

read_options() {
  while (($#)); do
    case $1 in
      -h | --help) show_help && exit 0 ;;
      --await-node-loss) awaits_node_loss=true ;;
      --*=*) set_option "${1%%=*}" "${1#*=}" ;;
      *) set_option "$1" "${2-}" && shift ;;
    esac
    shift
  done
  [[ -n $context ]] || refuse 'name a test cluster with --context NAME; the current context is never used'
}

kube() {
  kubectl --context "$context" --request-timeout 60s "$@"
}
