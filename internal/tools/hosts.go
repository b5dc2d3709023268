package tools

import (
	"strings"

	"deskhand/internal/picture"
)

// HasIdleTimer reports whether the client's host decides itself, by a setting of its
// own, when an unused driver ends.
func (i ClientInfo) HasIdleTimer() bool { return i.Name == qwenBuiltIn }

// pictureLimits keeps a host from rescaling a picture, after which the model's pixels would not be ours.
func (i ClientInfo) pictureLimits() picture.Limits {
	if i.Name == "DeepSeek Harness" || i.Name == "dsh-mcp-client" { // our plugin, and that host's MCP client
		return picture.Limits{Longest: 2000, Area: 640_000}
	}
	if strings.HasPrefix(i.Name, "qwen-cli-mcp-client") {
		return picture.Limits{Longest: 1568, Area: 1_150_000}
	}
	return picture.Limits{}
}
