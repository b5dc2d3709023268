package testdesk

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"
)

// A command goes to a probe as one line of JSON. The probe answers with a
// message of the kind "reply", in the same stream as its events.
type command struct {
	Op     string `json:"op"`
	Window string `json:"window"`
	Widget string `json:"widget"`
	Text   string `json:"text"`
}

type message struct {
	Event
	State State
	Error string
}

// A link carries commands to one probe process and collects its events.
type link struct {
	commands map[string]chan command // by window
	replies  chan message
	ended    chan struct{}
	asking   sync.Mutex // One command is under way at a time.

	mu     sync.Mutex
	events []Event
}

func newLink(tb testing.TB) *link {
	l := &link{
		commands: map[string]chan command{"main": make(chan command), "second": make(chan command)},
		replies:  make(chan message, 1),
		ended:    make(chan struct{}),
	}
	tb.Cleanup(func() { close(l.ended) })
	return l
}

func (l *link) ask(c command) (State, error) {
	l.asking.Lock()
	defer l.asking.Unlock()
	late := time.After(Patience)
	for outbox := l.commands[c.Window]; ; {
		select {
		case outbox <- c:
			outbox = nil
		case reply := <-l.replies:
			if reply.Error != "" {
				return State{}, errors.New("the probe failed: " + reply.Error)
			}
			return reply.State, nil
		case <-late:
			return State{}, fmt.Errorf("the probe did not answer %+v", c)
		}
	}
}

// receive takes messages until r ends.
func (l *link) receive(r io.Reader) {
	for decoder := json.NewDecoder(r); ; {
		var m message
		if decoder.Decode(&m) != nil {
			return
		}
		if m.Kind == "reply" {
			select {
			case l.replies <- m:
			case <-l.ended:
			}
			continue
		}
		l.mu.Lock()
		l.events = append(l.events, m.Event)
		l.mu.Unlock()
	}
}

func (l *link) log() []Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.events)
}

func (l *link) forget(window string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = slices.DeleteFunc(l.events, func(e Event) bool { return e.Window == window })
}

// pipe links a native probe through its standard input and output.
func (l *link) pipe(cmd *exec.Cmd) error {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	go l.receive(stdout)
	for _, commands := range l.commands {
		go func() {
			for {
				select {
				case c := <-commands:
					_ = json.NewEncoder(stdin).Encode(c) // A probe that has ended shows by not answering.
				case <-l.ended:
					return
				}
			}
		}()
	}
	return nil
}

// serve links a page through a loopback server, and returns the page's URL.
func (l *link) serve(tb testing.TB, title, rows string) string {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, probeFiles, "probe/page.html")
	})
	mux.HandleFunc("POST /log", func(_ http.ResponseWriter, r *http.Request) { l.receive(r.Body) })
	mux.HandleFunc("POST /command/{window}", func(w http.ResponseWriter, r *http.Request) {
		select {
		case c := <-l.commands[r.PathValue("window")]:
			_ = json.NewEncoder(w).Encode(c) // A probe that has ended shows by not answering.
		case <-r.Context().Done():
		}
	})
	server := httptest.NewServer(mux)
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL + "/?" + url.Values{"title": {title}, "rows": {rows}}.Encode()
}
