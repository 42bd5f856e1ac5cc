"""A Griffe extension, so that our docstrings read well on the site."""

import re

from griffe import Extension


class Readable(Extension):
    def on_instance(self, *, obj, **_):
        """Griffe shows a section as code only under the heading "Examples"."""
        if obj.docstring:
            obj.docstring.value = re.sub(r"^Example:$", "Examples:", obj.docstring.value, flags=re.M)

    def on_class_members(self, *, cls, **_):
        """A field is described in its class's Args. Inspection would give it the docstring of its default."""
        for name, member in list(cls.members.items()):
            if not member.is_alias and member.is_attribute and "property" not in member.labels:
                cls.del_member(name)
