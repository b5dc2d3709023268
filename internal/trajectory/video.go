package trajectory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// writeVideo has ffmpeg show each turn's picture for a second. It is made from
// the pictures that passed the gate, so no other window can be in it.
func (r *Recorder) writeVideo(ctx context.Context) (string, error) {
	var list bytes.Buffer
	for n := 1; n <= r.manifest.Turns; n++ {
		if _, err := os.Stat(filepath.Join(r.Dir, turnName(n), pictureFile)); err == nil {
			fmt.Fprintf(&list, "file 'file:%s/%s'\nduration 1\n", turnName(n), pictureFile)
		}
	}
	if list.Len() == 0 {
		return "", nil
	}
	f, err := r.create(videoFile) // ffmpeg keeps the file's mode.
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, "ffmpeg", "-v", "error", "-y", "-protocol_whitelist", "file,pipe,fd", "-safe", "0", "-f", "concat", "-i", "pipe:0",
		"-vf", "scale=1280:800:force_original_aspect_ratio=decrease,pad=1280:800:-1:-1,setsar=1,format=yuv420p", "-r", "1", videoFile)
	cmd.Dir, cmd.Stdin = r.Dir, &list
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", errors.Join(fmt.Errorf("ffmpeg: %w: %.300q", err, out), f.Close(), os.Remove(f.Name()))
	}
	return f.Name(), f.Close()
}
