package selftest

import (
	"encoding/json"
	"image"
	"image/color"
	"io"
	"os"
	"sync"
)

// What a test window is made of. Its content is three bands of equal height: a
// plain colour, a text field, and a button.
const (
	windowSide = 360
	fieldName  = "Field"
	buttonName = "Press"
)

// spot returns a point of a band, whether or not the window's area has a title bar.
func spot(area image.Rectangle, band int) image.Point {
	return image.Pt(area.Dx()/2, area.Dy()*(22+31*band)/100)
}

// The bands, from the top.
const (
	markBand = iota
	fieldBand
	buttonBand
)

// A look is how one test window differs from another.
type look struct {
	Title string
	Mark  color.RGBA
}

// A state is all that a test window has received. It writes one as a line of
// JSON when it is showing, and again after every change.
type state struct {
	Presses int    `json:"presses"`
	Text    string `json:"text"`
	// Plain says that the window has no accessibility tree.
	Plain bool `json:"plain"`
}

// A reporter is how the window of each OS tells its state.
type reporter struct {
	mu    sync.Mutex
	out   io.Writer
	state state
}

// update changes the state and tells it. The first call says that the window is showing.
func (r *reporter) update(change func(*state)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.state)
	_ = json.NewEncoder(r.out).Encode(r.state) // If nobody reads, the input has ended too.
}

// ShowWindow is the whole work of the process that [Run] starts for each test
// window. It must be called on the main goroutine. It takes its orders from
// standard input, and ends the process when that closes.
func ShowWindow() error {
	var l look
	if err := json.NewDecoder(os.Stdin).Decode(&l); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	return showWindow(l, &reporter{out: os.Stdout})
}
