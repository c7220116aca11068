//! Where one pod fits now, among all the pods that are running.
