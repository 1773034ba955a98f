// The page's address: the link that it brought, and where links to it should point.

// The link is read once and taken out of the address, so that a reload keeps the edits made since.
function takeLink() {
  if (!location.hash.startsWith("#lab=")) return "";
  const link = location.hash.slice(0, 1e6);
  history.replaceState(history.state, "", location.pathname + location.search);
  return link;
}

// Without its query, which holds the token.
function pageAddress() {
  return location.origin + location.pathname;
}
