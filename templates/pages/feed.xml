<?xml version="1.0" encoding="utf-8"?>
{% set here = base ~ "/list/" ~ list.list_id | urlencode %}
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="{{ language }}">
<id>{{ here }}</id>
<title type="text">{{ line(list.title) }}</title>
<author><name>{{ line(list.title) }}</name></author>
<link rel="self" type="application/atom+xml" href="{{ here }}/feed.atom"/>
<link rel="alternate" type="text/html" href="{{ here }}"/>
<updated>{{ updated.isoformat(timespec="seconds") if updated else "1970-01-01T00:00:00Z" }}</updated>
{% for entry in entries %}{{ entry | safe }}{% endfor %}
</feed>
