"""The MIPLIB-NL problems whose reference program reached its label on solvers that pip installs.

docs/files.md gives the method.
"""

_NAMES = """
    acc-tight2 acc-tight4 acc-tight5 air03 air04 air05 app1-1 assign1-5-8 beasleyC1 beasleyC2
    beasleyC3 bienst1 bppc8-02 chromaticindex32-8 comp08-2idx decomp1 decomp2 drayage-100-12
    drayage-100-23 drayage-25-23 drayage-25-27 drayage-25-32 ej enlight11 enlight4 enlight8
    enlight9 enlight_hard exp-1-500-5-5 f2gap40400 f2gap801600 flugpl g200x740 gr4x6 gsvm2rl3
    gt2 irp k16x240b markshare_4_0 markshare_5_0 mas76 mik-250-20-75-1 mik-250-20-75-2
    mik-250-20-75-3 mik-250-20-75-4 mik-250-20-75-5 neos-1425699 neos-1430701 neos-2624317-amur
    neos-3118745-obra neos-3610040-iskar neos-3610051-istra neos-3611447-jijia
    neos-3611689-kaihu neos-5192052-neckar neos-631517 noswot p0201 p200x1188c p500x2988c
    p500x2988d pg pk1 r50x360 ran12x21 ran13x13 sp150x300d square23 stein15inf stein45inf
    stein9inf supportcase21i swath1 swath2 traininstance2 traininstance6
"""
SOLVED = frozenset(_NAMES.split())
