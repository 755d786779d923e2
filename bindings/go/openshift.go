package reckon

import "context"

// A ConfigMapLister returns the ConfigMaps of an operand's revisions, which are named config-N. Others do no harm.
type ConfigMapLister func(ctx context.Context) ([]Object, error)

// CheckProfileRejectionFunc says whether a cluster whose control plane runs revisions is refused a change to profile.
type CheckProfileRejectionFunc func(ctx context.Context, profile string, revisions []int32) (rejected bool, message string, err error)

// MatchProfileRevisionConfigsFunc says whether all revisions have the arguments of profile.
type MatchProfileRevisionConfigsFunc func(ctx context.Context, profile string, revisions []int32) (match bool, message string, err error)

// NewInstallerProfileRejectionChecker binds [LatencyCheckRejection] to an operator's ConfigMaps and settings.
func NewInstallerProfileRejectionChecker(list ConfigMapLister, settings LatencySettings) CheckProfileRejectionFunc {
	return func(ctx context.Context, profile string, revisions []int32) (bool, string, error) {
		request, err := list.request(ctx, profile, revisions, settings)
		if err != nil {
			return false, "", err
		}
		result, err := LatencyCheckRejection(ctx, request)
		return result.Rejected, orEmpty(result.Message), err
	}
}

// NewInstallerRevisionConfigMatcher binds [LatencyMatchRevisions] to an operator's ConfigMaps and settings.
func NewInstallerRevisionConfigMatcher(list ConfigMapLister, settings LatencySettings) MatchProfileRevisionConfigsFunc {
	return func(ctx context.Context, profile string, revisions []int32) (bool, string, error) {
		request, err := list.request(ctx, profile, revisions, settings)
		if err != nil {
			return false, "", err
		}
		result, err := LatencyMatchRevisions(ctx, request)
		return result.Match, result.Message, err
	}
}

func (list ConfigMapLister) request(ctx context.Context, profile string, revisions []int32, settings LatencySettings) (RevisionsRequest, error) {
	listed, err := list(ctx)
	request := RevisionsRequest{Profile: profile, Revisions: revisions, Settings: settings}
	for _, configMap := range listed {
		request.Objects = append(request.Objects, WithKind("v1", "ConfigMap", configMap))
	}
	return request, err
}
