package native_test

import (
	"testing"

	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/desktop/native"
	"deskhand/internal/testdesk"
)

func TestX11Conforms(t *testing.T) {
	// Browsers let no one set a field's text, so the driver types it.
	lacks := map[testdesk.Toolkit][]string{testdesk.Chromium: {"SetValue"}, testdesk.Firefox: {"SetValue"}}
	for _, toolkit := range x11Toolkits {
		t.Run(string(toolkit), func(t *testing.T) {
			desk := testdesk.Start(t)
			desk.Enter()
			subject := desk.Probe(toolkit).Subject()
			subject.Lacks = lacks[toolkit]
			backend, err := native.Open(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			desktoptest.Run(t, backend, subject)
			if err := backend.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}
