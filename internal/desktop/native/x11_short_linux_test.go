//go:build !long

package native_test

import "deskhand/internal/testdesk"

var x11Toolkits = []testdesk.Toolkit{testdesk.GTK3, testdesk.Qt6}
