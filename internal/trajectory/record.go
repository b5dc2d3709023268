package trajectory

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"deskhand/internal/desktop"
)

// MaxTurns is how many actions a recording may have.
const MaxTurns = 10_000

// A Recorder writes one recording. It is safe for concurrent use.
type Recorder struct {
	Dir   string
	video bool

	mu       sync.Mutex
	manifest manifest
	stopped  bool
}

// Start begins a recording in dir, which must hold no other.
func Start(dir, version string, video bool) (*Recorder, error) {
	if _, err := exec.LookPath("ffmpeg"); video && err != nil {
		return nil, desktop.Unsupported.Errorf("video needs ffmpeg, which is not installed. Install it, or leave out record_video")
	}
	existing, _ := os.ReadDir(dir) // A folder that cannot be read fails below.
	if slices.ContainsFunc(existing, func(e os.DirEntry) bool {
		return strings.HasPrefix(e.Name(), "turn-") || slices.Contains([]string{manifestFile, viewerFile, videoFile}, e.Name())
	}) {
		return nil, desktop.Protected.Errorf("a recording would overwrite files in %.200q. Choose a new folder", dir)
	}
	r := &Recorder{Dir: dir, video: video, manifest: manifest{Format: Format, Deskhand: version, Started: Moment{time.Now()}}}
	if err := cmp.Or(os.MkdirAll(dir, 0o700), writeJSON(filepath.Join(dir, manifestFile), r.manifest)); err != nil {
		return nil, desktop.InvalidArguments.Errorf("cannot record there: %w. Choose another folder", err)
	}
	return r, nil
}

func writeJSON(path string, v any) error {
	var data bytes.Buffer
	enc := json.NewEncoder(&data)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(v); err != nil {
		return err
	}
	return os.WriteFile(path, data.Bytes(), 0o600)
}

// Turns returns how many actions have been recorded.
func (r *Recorder) Turns() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.manifest.Turns
}

// Add writes a turn, whole or not at all. png may be nil.
func (r *Recorder) Add(t Turn, s State, png []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped || r.manifest.Turns == MaxTurns {
		return errors.New("the recording has stopped or is full")
	}
	draft, err := os.MkdirTemp(r.Dir, ".turn-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	err = errors.Join(writeJSON(filepath.Join(draft, actionFile), t), writeJSON(filepath.Join(draft, stateFile), s))
	if png != nil {
		err = errors.Join(err, os.WriteFile(filepath.Join(draft, pictureFile), png, 0o600))
	}
	if err == nil {
		err = os.Rename(draft, filepath.Join(r.Dir, turnName(r.manifest.Turns+1)))
	}
	if err == nil {
		r.manifest.Turns++
	}
	return err
}

// Stop ends the recording and writes its viewer, and its video if one was asked for
// and there are pictures. It returns the paths of those that it wrote.
func (r *Recorder) Stop(ctx context.Context) (viewer, video string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopped = true
	if err := writeJSON(filepath.Join(r.Dir, manifestFile), r.manifest); err != nil {
		return "", "", err
	}
	if err := r.writeViewer(); err != nil {
		return "", "", err
	}
	if r.video {
		video, err = r.writeVideo(ctx)
	}
	return filepath.Join(r.Dir, viewerFile), video, err
}

// create makes a file of the recording that does not exist yet.
func (r *Recorder) create(name string) (*os.File, error) {
	return os.OpenFile(filepath.Join(r.Dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}
