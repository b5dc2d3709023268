// Package demo shows deskhand's main job on a private desktop: an MCP client
// fills in a document and saves it, behind a window that keeps the focus.
package demo

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskhand/internal/sandbox"
)

const (
	editor   = "mousepad"
	fileName = "invoice.txt"
	invoice  = "Invoice 2041\n\nCustomer:  Zoë Müller, 上海\nItem:      Zimtschnecken × 12\nTotal:     42,00 €\nStatus:    paid ✅\n\n" +
		"An agent typed this and saved it,\nin the background.\n"
	ownName = "my-notes.txt"
	ownText = "This window stands for your own work.\n\nIt keeps the focus, stays in front,\nand gets none of the agent's keys.\n"
)

// timeout allows for a first start of the editor on a slow, busy machine.
const timeout = 2 * time.Minute

// Run plays the demo with the deskhand binary at the given path, and tells each
// step on out. It returns a picture of the desktop once the saved file is right.
func Run(ctx context.Context, binary string, out io.Writer) (_ image.Image, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	start := time.Now()
	desk, err := sandbox.Start(ctx, sandbox.Options{Size: image.Pt(1120, 520)})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, desk.Close()) }()
	if err := sandbox.Require(editor); err != nil {
		return nil, err
	}
	tell(out, start, "start a private desktop", "")

	start = time.Now()
	scene, err := setScene(ctx, desk)
	if err != nil {
		return nil, err
	}
	defer scene.close()
	tell(out, start, "open an empty editor, and your own window over it", "")

	start = time.Now()
	client := mcp.NewClient(&mcp.Implementation{Name: "deskhand demo", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: desk.Command(binary, "mcp")}, nil)
	if err != nil {
		return nil, fmt.Errorf("connect to deskhand mcp: %w", err)
	}
	defer func() {
		_ = session.Close()
		_ = desk.Command(binary, "stop").Run() // A daemon that is killed would leave its socket.
	}()
	tell(out, start, "connect to `deskhand mcp`", "")

	path := filepath.Join(desk.Home(), fileName)
	if err := (&agent{session: session, out: out}).work(ctx, path); err != nil {
		return nil, err
	}

	start = time.Now()
	if err := awaitFile(ctx, path); err != nil {
		return nil, err
	}
	if err := scene.undisturbed(ctx); err != nil {
		return nil, err
	}
	tell(out, start, "check", "the saved file holds exactly the text\nyour window is unchanged and has the focus")
	return desk.Screenshot(ctx)
}

func awaitFile(ctx context.Context, path string) error {
	var saved []byte
	if !await(ctx, func() bool { saved, _ = os.ReadFile(path); return string(saved) == invoice }) {
		return fmt.Errorf("the saved file holds %q, not the text that was typed", saved)
	}
	return nil
}

// await polls until done is true, for facts that deskhand must not be asked for.
func await(ctx context.Context, done func() bool) bool {
	for !done() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(5 * time.Millisecond):
		}
	}
	return true
}
