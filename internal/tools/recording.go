package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"log/slog"
	"strings"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/driver"
	"deskhand/internal/picture"
	"deskhand/internal/trajectory"
)

// replayPatience is how long a replay waits for a turn's window to open.
const replayPatience = 5 * time.Second

func recordingTools() []*tool {
	return []*tool{
		define[startRecording](tool{Name: "start_recording",
			Description: "Record this client's actions into a new folder: for each, the action, the window's outline and its picture."}),
		define[stopRecording](tool{whileOff: true, Name: "stop_recording", Description: "Stop recording, and write a page that steps through the run."}),
		define[getRecordingState](tool{whileOff: true, Name: "get_recording_state", ReadOnly: true, Description: "Say whether this client is recording, where, and the next turn's number."}),
		define[replayTrajectory](tool{Name: "replay_trajectory", Destructive: true,
			Description: "Do a recording's actions again. Windows and elements are found by meaning, and it stops where the screen differs."}),
	}
}

// A recording is a recorder in use.
type recording struct {
	*trajectory.Recorder
	release func() // lets the daemon exit again
}

// recordingSession returns the session whose recording takes the call's actions.
// It needs the state's lock.
func (c *call) recordingSession() *session {
	if c.session.recording != nil {
		return c.session
	}
	return &c.state.base
}

func (c *call) recording() *recording {
	c.state.mu.Lock()
	defer c.state.mu.Unlock()
	return c.recordingSession().recording
}

type startRecording struct {
	OutputDir   string `json:"output_dir" arg:"required" help:"A folder that holds no recording."`
	RecordVideo bool   `json:"record_video" doc:"Also make a video of the pictures; needs ffmpeg."`
}

func (a startRecording) run(_ context.Context, c *call) (Reply, error) {
	dir, err := c.path(a.OutputDir)
	if err != nil {
		return Reply{}, err
	}
	c.state.mu.Lock()
	defer c.state.mu.Unlock()
	if r := c.session.recording; r != nil {
		return Reply{}, desktop.NotActionable.Errorf("a recording into %q is running. Call stop_recording first", r.Dir)
	}
	r, err := trajectory.Start(dir, c.service.opts.Version, a.RecordVideo)
	if err != nil {
		return Reply{}, err
	}
	c.session.recording = &recording{r, c.service.opts.Hold("a recording")}
	return say("recording into %q", dir)
}

// abandon finishes a recording that nobody is left to hear about.
func (r *recording) abandon() {
	defer r.release()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if _, _, err := r.Stop(ctx); err != nil {
		slog.Error("a recording was not finished", "error", err)
	}
}

type stopRecording struct{}

func (stopRecording) run(ctx context.Context, c *call) (Reply, error) {
	c.state.mu.Lock()
	s := c.recordingSession()
	r := s.recording
	s.recording = nil
	c.state.mu.Unlock()
	if r == nil {
		return say("enabled=false: nothing was being recorded")
	}
	defer r.release()
	viewer, video, err := r.Stop(ctx)
	return say("stopped: turns=%d output_dir=%q%s%s\n%s", r.Turns(), r.Dir,
		flag(viewer != "", fmt.Sprintf(" viewer=%q", viewer)), flag(video != "", fmt.Sprintf(" last_video_path=%q", video)), why("viewer or video", err))
}

type getRecordingState struct{}

func (getRecordingState) run(_ context.Context, c *call) (Reply, error) {
	if r := c.recording(); r != nil {
		return say("enabled=true output_dir=%q next_turn=%d", r.Dir, r.Turns()+1)
	}
	return say("enabled=false")
}

// keep adds a finished action to a recording. A failure is told in the action's notes.
func (c *call) keep(ctx context.Context, r *recording, request driver.Request, out *driver.Outcome) {
	state := trajectory.State{Reply: c.headline(request, out) + "\n" + c.report(out.Report, out.Window.ID)}
	var png []byte
	if o, err := c.aside(ctx, driver.Look{WindowID: out.Window.ID, Tree: true, Picture: true}); err == nil {
		state.Outline = c.print.Outline(o.Lines, outlineBudget)
		if o.Picture != nil {
			png = asPNG(o.Picture, nil)
		}
		if o.Picture != nil && out.At != nil {
			state.Point = new(trajectory.Point(o.Picture.ToPicture(*out.At)))
		}
	}
	if err := r.Add(trajectory.NewTurn(c.record.Tool, c.arguments, out), state, png); err != nil {
		out.Notes = append(out.Notes, "not recorded: "+err.Error())
	}
}

// asPNG returns a picture as a PNG, with a point of the window marked if one is given.
func asPNG(p *picture.Picture, mark *image.Point) []byte {
	if p.MIME == "image/png" && mark == nil {
		return p.Data
	}
	img, _, err := image.Decode(bytes.NewReader(p.Data))
	if err != nil {
		return nil
	}
	if mark == nil {
		return picture.Marked(img)
	}
	return picture.Marked(img, p.ToPicture(*mark))
}

type replayTrajectory struct {
	Dir         string `json:"dir" arg:"required" help:"The folder that start_recording wrote."`
	DelayMS     int    `json:"delay_ms" range:"0 10000" doc:"A pause between actions; none by default."`
	StopOnError *bool  `json:"stop_on_error" doc:"True by default."`
}

// requestOf returns what a recorded call asked for.
func (c *call) requestOf(t trajectory.Turn) (r driver.Request, err error) {
	tool, err := find(All, t.Tool)
	if err != nil {
		return r, fmt.Errorf("there is no tool %.60q", t.Tool)
	}
	h, _, err := tool.parse(t.Arguments)
	if err != nil {
		return r, desktop.AsRefusal(err).Cause
	}
	switch h := h.(type) {
	case action:
		r, err = h.request()
	case *computerUse:
		r, err = h.input()
	case *page:
		if h.Action == "click_element" || h.Action == "execute_javascript" {
			r = h.sending(c, new(string), new(string))
		}
	}
	if err != nil {
		return r, desktop.AsRefusal(err).Cause
	} else if r.Action == nil {
		return r, fmt.Errorf("this %s is no action", t.Tool)
	}
	return r, t.Fits(r)
}

func (a replayTrajectory) run(ctx context.Context, c *call) (Reply, error) {
	dir, err := c.path(a.Dir)
	if err != nil {
		return Reply{}, err
	}
	var requests []driver.Request
	turns, err := trajectory.Load(dir, func(t trajectory.Turn) error {
		r, err := c.requestOf(t)
		requests = append(requests, r)
		return err
	})
	if err != nil {
		return Reply{}, err
	}
	if a.DelayMS*(len(turns)-1) > maxWaitMS {
		return Reply{}, desktop.InvalidArguments.Errorf("at that delay_ms, %d turns would outlast the 60 s that a call may take. Lower it", len(turns))
	}
	var (
		batch   driver.Batch
		windows trajectory.Windows
		log     strings.Builder
		done    int
		failed  *desktop.Refusal
	)
	for i, t := range turns {
		if i > 0 {
			_ = desktop.Pause(ctx, milliseconds(a.DelayMS)) // The turn reports an ended context.
		}
		text, err := c.replay(ctx, &batch, &windows, t, requests[i])
		if err == nil {
			done++
			fmt.Fprintf(&log, "%d. %s\n", i+1, text)
			continue
		}
		r := desktop.AsRefusal(err)
		fmt.Fprintf(&log, "%d. failed: %v\n", i+1, r)
		failed = cmp.Or(failed, &desktop.Refusal{Code: r.Code, Cause: fmt.Errorf("turn %d (%s) failed: %w", i+1, t.Tool, r.Cause)})
		if *cmp.Or(a.StopOnError, new(true)) || ctx.Err() != nil {
			break
		}
	}
	summary := fmt.Sprintf("replayed %d of %d turns\n%s%s", done, len(turns), &log, c.finish(ctx, &batch, 0))
	if failed != nil {
		return Reply{}, failed.Code.Errorf("%w\n%s", failed.Cause, summary)
	}
	return Reply{Text: summary}, nil
}

func (c *call) replay(ctx context.Context, batch *driver.Batch, windows *trajectory.Windows, t trajectory.Turn, r driver.Request) (text string, err error) {
	sub := c.subCall(t.Tool, t.Arguments)
	defer func() { sub.publish(err) }()
	w, err := c.driver.AwaitWindow(ctx, c.who, replayPatience, func(open []desktop.Window) (desktop.Window, error) { return windows.Find(t.Window, open) })
	if err != nil {
		return "", err
	}
	if r, err = t.Aim(r, w); err != nil {
		return "", err
	}
	out, err := sub.act(ctx, batch, r)
	if t.Effect == driver.Mismatched && errors.Is(err, desktop.Mismatch) {
		return "sent " + t.Tool + ", which reads back differently, as it did when recorded", nil
	} else if err != nil {
		return "", err
	}
	if out.Effect == driver.NoneSeen && t.Effect != driver.NoneSeen {
		out.Notes = append(out.Notes, "when recorded it was "+string(t.Effect))
	}
	return sub.headline(r, out), nil
}
