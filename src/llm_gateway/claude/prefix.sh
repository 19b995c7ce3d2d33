#!@INTERPRETER@
# Written by `llm-gateway condense`. Claude Code hands this file each command, hook and MCP server, as one script.
# Run `llm-gateway condense off` and restart Claude Code before you delete it, or all of them will fail.
#
# Until the command has run, only long names are assigned: a short one may be in the command's environment.
llm_gateway_python=@PYTHON@
llm_gateway_start=@START@
llm_gateway_own_prefix=@OWN_PREFIX@
llm_gateway_seconds=10

# Becomes the user's own prefix, or else the shell.
llm_gateway_exec() {
    [ -z "$llm_gateway_own_prefix" ] || eval "exec $llm_gateway_own_prefix \"\$1\""
    case ${SHELL##*/} in
        *bash* | *zsh*) exec "$SHELL" -c "$1" ;;
        *) exec bash -c "$1" ;;
    esac
}

# Whether the script is only words, plain or in single quotes. That is how an MCP server's command comes.
llm_gateway_is_words() {
    while [ -n "$1" ]; do
        case $1 in
            \"\'\"*) set -- "${1#???}" ;;
            \'*\'*) set -- "${1#\'*\'}" ;;
            [[:alnum:]\ _./:=@+,%-]*) set -- "${1#?}" && set -- "${1#"${1%%[![:alnum:] _./:=@+,%-]*}"}" ;;
            *) return 1 ;;
        esac
    done
}

[ $# -eq 1 ] || exec "$@"

case $1 in
    *" && pwd -P >| "* | "source "*/shell-snapshots/*) ;;
    *) # A hook or an MCP server.
        [ -z "$llm_gateway_own_prefix" ] || llm_gateway_exec "$1"
        # Claude Code signals only its direct child, so no shell may stay between it and a server.
        if llm_gateway_is_words "$1"; then
            case $(eval "set -- $1" && command -v -- "$1") in */*) eval "exec $1" ;; esac
        fi
        exec /bin/sh -c "$1"
        ;;
esac

# A command writes straight to Claude Code's file, as it does without us. Nothing is buffered that could be lost.
if [ "${LOCAL_LLM_RAW-}" = 1 ] || [ ! -x "$llm_gateway_python" ] || [ ! -f /dev/fd/1 ] ||
    [ ! /dev/fd/1 -ef /dev/fd/2 ]; then
    llm_gateway_exec "$1"
fi

# Claude Code signals the whole group. We stay until the command has dealt with the signal in its own way.
llm_gateway_signal=
trap llm_gateway_signal=1 HUP
trap llm_gateway_signal=2 INT
trap llm_gateway_signal=3 QUIT
trap llm_gateway_signal=15 TERM

exec 9>&2 2>/dev/null # This shell's own remarks, such as "Killed", are not the command's output.
(exec 2>&9 9>&- && llm_gateway_exec "$1")
status=$?

if [ -n "$llm_gateway_signal" ]; then
    trap - HUP INT QUIT TERM
    [ "$status" -ne $((128 + llm_gateway_signal)) ] || kill -"$llm_gateway_signal" $$
    exit "$status"
fi

# A command that may be going back for what a digest left out is a cost in the ledger, however little it prints.
case $1 in
    *outputs/??????????.log* | *LOCAL_LLM_RAW=*) is_reread=1 ;;
    *) is_reread= ;;
esac

if [ -d /proc/self ]; then
    # Most commands end here. bash can tell that the output is short without starting a process.
    [ -n "$is_reread" ] || [ -z "${BASH_VERSION-}" ] ||
        read -r -d '' -n @SHORT_BYTES@ _ </proc/self/fd/9 || exit "$status"
    size=$(command -p wc -c </proc/self/fd/9)
else
    size=$(command -p stat -f %z <&9) # macOS cannot open a write-only descriptor again for reading.
fi
[ -n "$is_reread" ] || [ "$size" -gt @SHORT_BYTES@ ] || exit "$status"

exec 3>&9 9>&- >/dev/null </dev/null
"$llm_gateway_python" -I -c "$llm_gateway_start" "$status" "$1" &
worker=$!
(
    trap 'kill -9 $!; exit' TERM
    PATH=/usr/bin:/bin:$PATH
    sleep $((llm_gateway_seconds + size / 2000000)) & # A digest does about 10 MB a second on an idle core.
    wait $! && kill -9 "$worker"
) 3>&- &
watchdog=$!
wait "$worker"
[ -z "$llm_gateway_signal" ] || kill -9 "$worker"
kill "$watchdog"
exit "$status"
