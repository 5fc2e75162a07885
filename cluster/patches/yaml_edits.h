// Makes an edit in the text of an object, and keeps its layout and comments.
#pragma once

#include "cluster/manifests/findings/report.h"
#include "cluster/objects/objects.h"
#include "cluster/patches/edited_text.h"

namespace trawl::cluster {

/// `document` must have been read from the present `text`. Returns false if the layout does not allow the
/// edit. The result is not sure to mean what was wanted, so read it again.
bool apply_edit(const FieldEdit& edit, const Document& document, EditedText& text);

}  // namespace trawl::cluster
