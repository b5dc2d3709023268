//go:build long

package hosts

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg" // what Qwen Code makes of a picture that it shrinks
	_ "image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"deskhand/internal/testdesk"
)

type args = testdesk.Args

// finished is the model's answer once its script has ended.
const finished = "The script has ended."

// A step chooses the next call from the results so far.
type step func(results []string) (tool string, arguments args)

func call(tool string, arguments args) step {
	return func([]string) (string, args) { return tool, arguments }
}

// A model speaks OpenAI's chat protocol and follows a script.
type model struct {
	url string

	mu    sync.Mutex
	steps []step
	last  transcript
}

// A transcript is what a host sent in one request.
type transcript struct {
	tools    []string
	prompt   string   // all text but the results
	results  []string // one for each call
	pictures []image.Point
}

func newModel(t *testing.T) *model {
	m := &model{}
	routes := http.NewServeMux() // Qwen Code also asks what kind of server this is, and does without an answer.
	routes.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		seen, err := readTranscript(r)
		if err != nil {
			t.Errorf("the model cannot read %s: %v", r.URL, err)
		}
		delta, reason := m.answer(seen)
		w.Header().Set("Content-Type", "text/event-stream")
		for _, choice := range []args{{"index": 0, "delta": delta}, {"index": 0, "delta": args{}, "finish_reason": reason}} {
			chunk, _ := json.Marshal(args{
				"id": "1", "object": "chat.completion.chunk", "model": "m", "choices": []args{choice},
				"usage": args{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
			})
			fmt.Fprintf(w, "data: %s\n\n", chunk)
		}
		fmt.Fprint(w, "data: [DONE]\n\n")
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	m.url = server.URL + "/v1"
	return m
}

// script sets the steps of the next conversation.
func (m *model) script(steps ...step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steps, m.last = steps, transcript{}
}

// seen returns the latest request that offered tools.
func (m *model) seen() transcript {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.last
}

func (m *model) answer(seen transcript) (delta args, reason string) {
	m.mu.Lock()
	steps := m.steps
	if len(seen.tools) > 0 { // Hosts ask for titles and the like without any.
		m.last = seen
	}
	m.mu.Unlock()
	done := len(seen.results)
	if len(seen.tools) == 0 || done >= len(steps) {
		return args{"role": "assistant", "content": finished}, "stop"
	}
	tool, arguments := steps[done](seen.results)
	text, _ := json.Marshal(arguments)
	return args{"role": "assistant", "tool_calls": []args{{
		"index": 0, "id": fmt.Sprint("call_", done), "type": "function", "function": args{"name": tool, "arguments": string(text)},
	}}}, "tool_calls"
}

type part struct {
	Text  string
	Image struct{ URL string } `json:"image_url"`
}

func readTranscript(r *http.Request) (seen transcript, err error) {
	var request struct {
		Tools    []struct{ Function struct{ Name string } }
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return seen, err
	}
	for _, tool := range request.Tools {
		seen.tools = append(seen.tools, tool.Function.Name)
	}
	for _, message := range request.Messages {
		parts := make([]part, 1)
		if json.Unmarshal(message.Content, &parts[0].Text) != nil {
			_ = json.Unmarshal(message.Content, &parts) // A message may have no content.
		}
		text := ""
		for _, p := range parts {
			text += p.Text
			if _, encoded, ok := strings.Cut(p.Image.URL, ";base64,"); ok {
				data, _ := base64.StdEncoding.DecodeString(encoded)
				picture, _, err := image.Decode(bytes.NewReader(data))
				if err != nil {
					return seen, err
				}
				seen.pictures = append(seen.pictures, picture.Bounds().Size())
			}
		}
		if message.Role == "tool" {
			seen.results = append(seen.results, text)
		} else {
			seen.prompt += text + "\n"
		}
	}
	return seen, nil
}
