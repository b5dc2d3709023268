package selftest

import (
	"errors"
	"slices"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// pressAsPerson presses the test's chord on the person's keyboard, where the back
// end has a keyboard of its own that no global chord listens to.
func pressAsPerson(backend string) (pressed bool, err error) {
	if backend != "x11" {
		return false, nil
	}
	x, err := xgb.NewConn()
	if err != nil {
		return false, err
	}
	defer x.Close()
	setup := xproto.Setup(x)
	mapping, err := xproto.GetKeyboardMapping(x, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err := errors.Join(err, xtest.Init(x)); err != nil {
		return false, err
	}
	const control, shift, f9 = 0xFFE3, 0xFFE1, 0xFFC6
	var keys []byte
	for _, symbol := range []xproto.Keysym{control, shift, f9} {
		i := slices.Index(mapping.Keysyms, symbol)
		if i < 0 {
			return false, lacks("keys for " + testChord.String())
		}
		keys = append(keys, byte(setup.MinKeycode)+byte(i/int(mapping.KeysymsPerKeycode)))
	}
	for _, key := range keys {
		xtest.FakeInput(x, xproto.KeyPress, key, 0, 0, 0, 0, 0)
	}
	for _, key := range slices.Backward(keys) {
		xtest.FakeInput(x, xproto.KeyRelease, key, 0, 0, 0, 0, 0)
	}
	_, err = xproto.GetInputFocus(x).Reply() // The server has then handled them.
	return true, err
}
