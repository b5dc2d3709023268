# Clears a private desktop away once its owner closes our standard input, which
# the kernel does for an owner that is killed. $1 is the desktop's folder and $2
# the NAME=value pair that marks its programs. The one line of input is the pid
# of the X server, which leads the desktop's process group.
trap '' HUP INT TERM
read -r server
read -r _

running() {
	read -r _ _ state _ <"/proc/$1/stat" && [ "$state" != Z ]
}

if [ -n "$server" ]; then
	# The server gets the chance to remove its socket, which lies outside the folder.
	kill -TERM "$server"
	kill -CONT "$server"
	tries=500
	while running "$server" && [ $((tries -= 1)) -gt 0 ]; do sleep 0.01; done
	kill -KILL "-$server"
	grep -lsx " *$server" /tmp/.X*-lock | xargs -r rm -f
fi

# Chromium writes its title over its environment. A person's own shell in the folder does not.
nameless() {
	for link in $(find /proc/[0-9]*/cwd -maxdepth 0 -lname "$1/*"); do
		grep -Lsz ^HOME= "${link%cwd}environ"
	done
}

# Programs that left the group are found by their environment. One that is still
# dying may write a last file, so removal is part of the loop.
tries=100
while [ $((tries -= 1)) -gt 0 ]; do
	pids=$({ grep -lszxF -e "$2" /proc/[0-9]*/environ; nameless "$1"; } | cut -d/ -f3)
	if [ -n "$pids" ]; then
		# shellcheck disable=SC2086 # One argument for each pid.
		kill -KILL $pids
	elif rm -rf --one-file-system -- "$1"; then
		exit 0
	else
		chmod -R u+rwX -- "$1"
	fi
	sleep 0.01
done
exit 1
