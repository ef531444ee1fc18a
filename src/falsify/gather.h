/* Looks up evidence before the reasoner is asked, so that many claims need no probe, and so that a
 * hasty reasoner sees what speaks against one. */
#pragma once

#include "falsify/joint_trial.h"

/* Adds observations for each claim: the places of its anchors, the paths that it names, the live
 * lines with the same names, and a search for each name that stands nowhere. Each is the result of
 * an ordinary probe, and may be cited like one. Together they come to about a kilobyte a claim. */
void gather_evidence(struct joint_trial *joint);
