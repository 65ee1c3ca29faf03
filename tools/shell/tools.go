package shell

import (
	_ "embed"

	"reasonix/tools"
)

var (
	//go:embed bash.md
	bashDescription string
	//go:embed job_output.md
	jobOutputDescription string
	//go:embed job_stop.md
	jobStopDescription string
	//go:embed request_access.md
	requestAccessDescription string
)

// Tools returns bash, job_output, job_stop and request_access, which work in session.
func Tools(session *Session) []tools.Tool {
	return []tools.Tool{
		tools.New(tools.Spec{
			Name: "bash", Description: bashDescription, Guarded: true, Path: "workdir",
			Schema: `{"type":"object","required":["command"],"properties":{"command":{"type":"string"},"background":{"type":"boolean"},
				"workdir":{"type":"string"},"timeout":{"type":"number","description":"Seconds"},
				"sandbox_permissions":{"type":"string","enum":["workspace-write","danger-full-access"]},"justification":{"type":"string"},"denial_id":{"type":"string"}}}`,
		}, session.bash),
		tools.New(tools.Spec{
			Name: "job_output", Description: jobOutputDescription, ReadOnly: true,
			Schema: `{"type":"object","required":["id"],"properties":{"id":{"type":"string"},"wait":{"type":"number"}}}`,
		}, session.jobOutput),
		tools.New(tools.Spec{
			Name: "job_stop", Description: jobStopDescription, Guarded: true,
			Schema: `{"type":"object","required":["id"],"properties":{"id":{"type":"string"}}}`,
		}, session.jobStop),
		tools.New(tools.Spec{
			Name: tools.RequestAccess, Description: requestAccessDescription, Guarded: true,
			Schema: `{"type":"object","required":["justification"],"properties":{"path":{"type":"string"},"write":{"type":"boolean"},"host":{"type":"string"},"justification":{"type":"string"}}}`,
		}, session.requestAccess),
	}
}
