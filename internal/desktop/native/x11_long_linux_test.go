//go:build long

package native_test

import "deskhand/internal/testdesk"

var x11Toolkits = testdesk.Toolkits()
