package clients

import (
	"context"
	"fmt"
	"testing"

	"k8s.io/apiserver/pkg/features"
	"k8s.io/apiserver/pkg/storage/etcd3"
	suite "k8s.io/apiserver/pkg/storage/testing"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	gatetesting "k8s.io/component-base/featuregate/testing"
)

// Each name here is that of a function in k8s.io/apiserver/pkg/storage/testing, less its "RunTest".

type storageTest func(context.Context, *testing.T, *store)

// plain adapts a test that needs only one of the store's interfaces.
func plain[Store any](test func(context.Context, *testing.T, Store)) storageTest {
	return func(ctx context.Context, t *testing.T, s *store) { test(ctx, t, any(s).(Store)) }
}

func runStorageTests(t *testing.T, tests map[string]storageTest) {
	together(t, tests, func(t *testing.T, test storageTest) { test(t.Context(), t, newStore(t)) })
}

func setFeature(t *testing.T, name featuregate.Feature, isOn bool) {
	gatetesting.SetFeatureGateDuringTest(t, feature.DefaultFeatureGate, name, isOn)
}

func TestStorage(t *testing.T) {
	runStorageTests(t, map[string]storageTest{
		"ClusterScopedWatch":                         plain(suite.RunTestClusterScopedWatch),
		"ConditionalDelete":                          plain(suite.RunTestConditionalDelete),
		"CreateWithKeyExist":                         plain(suite.RunTestCreateWithKeyExist),
		"CreateWithTTL":                              plain(suite.RunTestCreateWithTTL),
		"DelayedWatchDelivery":                       plain(suite.RunTestDelayedWatchDelivery),
		"DeleteTriggerWatch":                         plain(suite.RunTestDeleteTriggerWatch),
		"DeleteWithConflict":                         plain(suite.RunTestDeleteWithConflict),
		"DeleteWithSuggestion":                       plain(suite.RunTestDeleteWithSuggestion),
		"DeleteWithSuggestionAndConflict":            plain(suite.RunTestDeleteWithSuggestionAndConflict),
		"DeleteWithSuggestionOfDeletedObject":        plain(suite.RunTestDeleteWithSuggestionOfDeletedObject),
		"Get":                                        plain(suite.RunTestGet),
		"GetListRecursivePrefix":                     plain(suite.RunTestGetListRecursivePrefix),
		"GuaranteedUpdateChecksStoredData":           plain(suite.RunTestGuaranteedUpdateChecksStoredData),
		"GuaranteedUpdateWithConflict":               plain(suite.RunTestGuaranteedUpdateWithConflict),
		"GuaranteedUpdateWithSuggestionAndConflict":  plain(suite.RunTestGuaranteedUpdateWithSuggestionAndConflict),
		"GuaranteedUpdateWithTTL":                    plain(suite.RunTestGuaranteedUpdateWithTTL),
		"KeySchema":                                  plain(suite.RunTestKeySchema),
		"ListPaging":                                 plain(suite.RunTestListPaging),
		"ListResourceVersionMatch":                   plain(suite.RunTestListResourceVersionMatch),
		"NamespaceScopedList":                        plain(suite.RunTestNamespaceScopedList),
		"NamespaceScopedWatch":                       plain(suite.RunTestNamespaceScopedWatch),
		"PreconditionalDeleteWithOnlySuggestionPass": plain(suite.RunTestPreconditionalDeleteWithOnlySuggestionPass),
		"PreconditionalDeleteWithSuggestion":         plain(suite.RunTestPreconditionalDeleteWithSuggestion),
		"SendInitialEventsBackwardCompatibility":     plain(suite.RunSendInitialEventsBackwardCompatibility),
		"TransformationFailure":                      plain(suite.RunTestTransformationFailure),
		"UnconditionalDelete":                        plain(suite.RunTestUnconditionalDelete),
		"ValidateDeletionWithOnlySuggestionValid":    plain(suite.RunTestValidateDeletionWithOnlySuggestionValid),
		"ValidateDeletionWithSuggestion":             plain(suite.RunTestValidateDeletionWithSuggestion),
		"Watch":                                      plain(suite.RunTestWatch),
		"WatchContextCancel":                         plain(suite.RunTestWatchContextCancel),
		"WatchDeleteEventObjectHaveLatestRV":         plain(suite.RunTestWatchDeleteEventObjectHaveLatestRV),
		"WatchError":                                 plain(suite.RunTestWatchError),
		"WatchErrorIsBlockingFurtherEvents":          plain(suite.RunWatchErrorIsBlockingFurtherEvents),
		"WatchFromNonZero":                           plain(suite.RunTestWatchFromNonZero),
		"WatchInitializationSignal":                  plain(suite.RunTestWatchInitializationSignal),
		"WatcherTimeout":                             plain(suite.RunTestWatcherTimeout),
		"CompactRevision": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestCompactRevision(ctx, t, s, s.nextRevision, s.compact)
		},
		"Create": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestCreate(ctx, t, s, s.checkKey)
		},
		"GetListNonRecursive": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestGetListNonRecursive(ctx, t, s.nextRevision, s)
		},
		"GuaranteedUpdate": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestGuaranteedUpdate(ctx, t, s, s.checkKey)
		},
		"ListContinuation": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestListContinuation(ctx, t, s, s.checkReads)
		},
		"ListContinuationWithFilter": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestListContinuationWithFilter(ctx, t, s, s.checkReads)
		},
		"ListInconsistentContinuation": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestListInconsistentContinuation(ctx, t, s, s.compact)
		},
		"ListPaginationRareObject": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestListPaginationRareObject(ctx, t, s, s.checkReads)
		},
		"ProgressNotify": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunOptionalTestProgressNotify(ctx, t, s, s.nextRevision)
		},
		"WatchDispatchBookmarkEvents": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestWatchDispatchBookmarkEvents(ctx, t, s, false)
		},
		"WatchFromZero": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestWatchFromZero(ctx, t, s, s.compact)
		},
		"Stats": func(ctx context.Context, t *testing.T, s *store) {
			must(t, s.EnableResourceSizeEstimation(s.keys))
			suite.RunTestStats(ctx, t, s, s.codec, s.transformer, true)
		},
	})
}

func TestStorageWithAndWithoutRangeStream(t *testing.T) {
	for _, streams := range []bool{true, false} {
		t.Run(fmt.Sprint(streams), func(t *testing.T) {
			setFeature(t, features.EtcdRangeStream, streams)
			tests := map[string]storageTest{
				"WatchListMatchSingle":               plain(suite.RunWatchListMatchSingle),
				"WatchSemanticInitialEventsExtended": plain(suite.RunWatchSemanticInitialEventsExtended),
				"WatchSemantics":                     plain(suite.RunWatchSemantics),
				"ConsistentList": func(ctx context.Context, t *testing.T, s *store) {
					suite.RunTestConsistentList(ctx, t, s, s.nextRevision, false, true, false)
				},
				"List": func(ctx context.Context, t *testing.T, s *store) {
					suite.RunTestList(ctx, t, s, s.compact, false, s.lists)
					// Kubernetes would fall back on plain reads if the stream were refused.
					if count := s.reads.GetStreamReadsAndReset(); (count > 1) != streams {
						t.Errorf("%d lists were streamed", count)
					}
				},
			}
			// Some of these set a feature for the whole process, so they take turns.
			for name, test := range tests {
				t.Run(name, func(t *testing.T) { test(t.Context(), t, newStore(t)) })
			}
		})
	}
}

func TestStorageThatStopsAtACorruptObject(t *testing.T) {
	setFeature(t, features.AllowUnsafeMalformedObjectDeletion, false)
	runStorageTests(t, map[string]storageTest{
		"GetListWithoutErrorAggregation": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestGetListWithoutErrorAggregation(ctx, t, s, corruption(ctx))
		},
	})
}

func TestStorageThatDeletesCorruptObjects(t *testing.T) {
	setFeature(t, features.AllowUnsafeMalformedObjectDeletion, true)
	runStorageTests(t, map[string]storageTest{
		"DeleteWithConflictAndMissingExpectedTransformOrDecodeError": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestDeleteWithConflictAndMissingExpectedTransformOrDecodeError(ctx, t, s, s.codec.broken.Store)
		},
		"DeleteExpectedTransformOrDecodeError": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestDeleteExpectedTransformOrDecodeError(ctx, t, s, s.transformer.broken.Store)
		},
		"DeleteWithSuggestionAndMissingExpectedTransformOrDecodeError": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestDeleteWithSuggestionAndMissingExpectedTransformOrDecodeError(ctx, t, s)
		},
		"GetListWithErrorAggregation": func(ctx context.Context, t *testing.T, s *store) {
			s.Interface = etcd3.NewStoreWithUnsafeCorruptObjectDeletion(s.Interface, pods)
			suite.RunTestGetListWithErrorAggregation(ctx, t, s, corruption(ctx))
		},
		"WatchWithUnsafeDelete": func(ctx context.Context, t *testing.T, s *store) {
			suite.RunTestWatchWithUnsafeDelete(ctx, t, s, corruption(ctx))
		},
	})
}
