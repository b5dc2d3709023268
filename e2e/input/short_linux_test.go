//go:build !long

package input

import "deskhand/internal/testdesk"

// These two stand for the two ways that keys are sent.
var toolkits = []testdesk.Toolkit{testdesk.GTK4, testdesk.Qt6}

// kills is how often the daemon is killed.
const kills = 4
