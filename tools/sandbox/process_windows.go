package sandbox

import (
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

const backend = "none"

func (c *Cmd) startConfined() error { return errors.ErrUnsupported }

func (c *Cmd) startPlain() error {
	c.prepare(c.argv)
	end, err := StartInJob(c.process)
	if err == nil {
		c.atEnd(end)
	}
	return err
}

// StartInJob starts a process in a job object. The job's processes all end with end,
// with the command's context, or with this process.
func StartInJob(cmd *exec.Cmd) (end func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("create a job object: %w", err)
	}
	closeJob := sync.OnceFunc(func() { windows.CloseHandle(job) })
	if cmd.Cancel != nil {
		cmd.Cancel = func() error {
			windows.TerminateJobObject(job, 1)
			return cmd.Process.Kill()
		}
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		closeJob()
		return nil, err
	}
	// This fails only for a process that has already ended.
	cmd.Process.WithHandle(func(process uintptr) { windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	return closeJob, nil
}
