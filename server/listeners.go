package server

import (
	"fmt"
	"net"
)

// withPreviewPorts returns l with a listener for each preview port. Behind a proxy those
// ports are the proxy's, and their requests come to l.
func (s *Server) withPreviewPorts(l net.Listener) ([]net.Listener, error) {
	all := []net.Listener{l}
	own, ok := l.Addr().(*net.TCPAddr)
	if !ok {
		return all, nil
	}
	for _, port := range s.options.PreviewPorts {
		if port == own.Port {
			return nil, fmt.Errorf("[serve] preview_ports has %d, which is the page's own port; choose another", port)
		}
	}
	if s.options.BehindProxy {
		return all, nil
	}
	for _, port := range s.options.PreviewPorts {
		more, err := net.ListenTCP("tcp", &net.TCPAddr{IP: own.IP, Zone: own.Zone, Port: port})
		if err != nil {
			for _, opened := range all[1:] {
				opened.Close()
			}
			return nil, fmt.Errorf("%w; choose another port in [serve] preview_ports, or set behind_proxy if a proxy has it", err)
		}
		all = append(all, more)
	}
	return all, nil
}
