//go:build long

package input

import "deskhand/internal/testdesk"

var toolkits = testdesk.Toolkits()

const kills = 40
