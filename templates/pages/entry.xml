{% set content %}<p>{{ say.totals(digest) }}</p>{% include "pages/digest_body.html" %}{% endset %}
<entry>
<id>{{ base }}/digest/{{ past.id }}</id>
<title type="text">{{ masked(say.mail_subject(digest)) }}</title>
<link rel="alternate" type="text/html" href="{{ base }}/digest/{{ past.id }}"/>
<updated>{{ past.span.end.isoformat(timespec="seconds") }}</updated>
<content type="html">{{ content | forceescape }}</content>
</entry>
